"""The finders of doubts about a page's layout, in the order that episodes and pulls need."""

from tdviz.lessons.text import columns, labels, layout, remarks

LAYOUT_FINDERS = (
    remarks.find_repetitions,
    remarks.find_remarks,
    layout.find_broken_steps,
    labels.find_inner_labels,
    columns.find_columns,
    labels.find_counted_headings,
    labels.find_plain_headings,
    labels.find_counted_labels,
    labels.find_colon_labels,
    layout.find_wrapped_lines,
    layout.find_possible_wraps,
)
