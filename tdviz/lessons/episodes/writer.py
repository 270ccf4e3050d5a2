"""Write episodes in a form that the parser reads back exactly."""

from collections.abc import Callable, Sequence

from tdviz.lessons.episodes.records import Episode
from tdviz.lessons.text.tokenizer import format_name, quote_name
from tdviz.lessons.text.vocabulary import is_end_word
from tdviz.lessons.typed_numbers import format_exact_number


def format_episode(
    episode: Episode, *, tag_rewards: bool = False, write_name: Callable[[str], str] = format_name
) -> str:
    """Return text such as "A, left, 2, B, …".

    Args:
        episode: The episode to write.
        tag_rewards: Whether to write each reward as r=2.
        write_name: Returns a name's text. With `quote_name`, no name can raise a doubt.
    """
    items = []
    for index, state in enumerate(episode.states):
        is_left = index < len(episode.rewards) or episode.truncated
        items.append(quote_name(state) if is_left and is_end_word(state) else write_name(state))
        if index < len(episode.actions):
            action = episode.actions[index]
            tag = "a=" if tag_rewards or len(episode.states) == 1 else ""
            items.append(tag + (quote_name(action) if is_end_word(action) else write_name(action)))
        if index < len(episode.rewards):
            items.append("r=" * tag_rewards + format_exact_number(episode.rewards[index]))
    if episode.truncated:
        items.append("...")
    return ", ".join(items)


def replace_episodes(
    texts: Sequence[str], old_episodes: Sequence[Episode], new_episodes: Sequence[Episode]
) -> list[str]:
    """Return `texts` changed from `old_episodes` to `new_episodes`.

    With one episode in each string, only the changed episodes are rewritten.
    """
    text_indices = [{position.text_index for position in each.positions} for each in old_episodes]
    if text_indices != [{index} for index in range(len(texts))]:
        return [format_episode(episode) for episode in new_episodes]
    triples = zip(texts, old_episodes, new_episodes, strict=True)
    return [text if old == new else format_episode(new) for text, old, new in triples]
