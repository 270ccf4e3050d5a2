"""A grid world's picture: one map that its learners share, or a planner's two."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, product, starmap

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPixmap, QRegion

from tdviz.gui.diagrams.control.frame import ControlFrame
from tdviz.gui.diagrams.control.grid.cells import CellPainter
from tdviz.gui.diagrams.control.grid.key import (
    draw_route_entry,
    draw_scale_entry,
    draw_title,
    list_key_parts,
)
from tdviz.gui.diagrams.control.grid.layout import LABEL_SIZE, GridRequest, compute_layout
from tdviz.gui.diagrams.control.grid.marks import (
    draw_agent,
    draw_update,
    draw_update_values,
    list_update_rects,
)
from tdviz.gui.diagrams.control.grid.routes import Route, find_free_rect
from tdviz.gui.diagrams.control.grid.terrain import Terrain
from tdviz.gui.painting.canvas import Canvas, measure_pill, to_complex
from tdviz.gui.painting.pixmap_cache import render_pixmap
from tdviz.gui.plotting.figure import Interval
from tdviz.gui.theme.theme import Theme
from tdviz.lessons.schema.view import Numbers


class GridPicture:
    """It is valid for one request, area, theme and pixel ratio."""

    def __init__(self, request: GridRequest, area: QRectF, theme: Theme) -> None:
        self._request = request
        self._area = QRectF(area.toAlignedRect())
        self._layout = compute_layout(request, area, theme)
        self.boards = self._layout.boards
        self._terrains = [Terrain(board, theme) for board in self.boards]
        self._painters = [CellPainter(board) for board in self.boards]  # of `_pixmap`
        self._pixmap: QPixmap | None = None
        cells = np.flatnonzero(request.grid.is_active).tolist()
        text_rects = chain(
            *(terrain.name_rects for terrain in self._terrains),
            *map(self.boards[0].list_number_rects, cells),
        )
        self._line_region = QRegion(self._area.toRect())  # lines pass behind text
        for rect in text_rects:
            self._line_region -= QRegion(rect.toRect())

    def draw_picture(
        self, canvas: Canvas, frame: ControlFrame, frames: Sequence[ControlFrame], is_playing: bool
    ) -> list[str]:
        """Draw the values and the update of `frame`, and the routes and agents of `frames`.

        Return the parts of the footer. While `is_playing`, an update's values are left out, and
        labels do not make way for the agents or the update.
        """
        routes = [
            Route.from_frame(self._request.grid, each, index - (len(frames) - 1) / 2)
            for index, each in enumerate(frames)
            if self._layout.has_routes and not each.hides_action_values
        ]
        value_range = self._draw_cells(canvas, frame, routes[0].cells if len(routes) == 1 else [])
        board = self.boards[0]
        with canvas.open_layer():
            canvas.painter.setClipRegion(self._line_region, Qt.ClipOperation.IntersectClip)
            for route in routes:
                route.draw_line(canvas, self.boards[-1])
            if board.numbers is Numbers.ACTION:
                draw_update(canvas, board, frame)
        if board.numbers is not Numbers.ACTION:
            draw_update(canvas, board, frame)
        for terrain in self._terrains:
            terrain.draw_start_name(canvas)
        agent_rects = self._draw_agents(canvas, frame, frames, routes)
        names = self._terrains[-1].name_rects
        moving = [] if is_playing else agent_rects + list_update_rects(board, frame)
        labels = self._draw_route_labels(canvas, routes, names, moving)
        if board.numbers is Numbers.NONE and not is_playing:
            draw_update_values(canvas, board, frame, names + labels + agent_rects)
        self._draw_headings(canvas, frame, value_range)
        return list_key_parts(self._layout, frame, routes, self._request.numbers)

    def _draw_cells(
        self, canvas: Canvas, frame: ControlFrame, route_cells: list[int]
    ) -> Interval | None:
        """Draw the terrain and the cells, and return the range of the shades."""
        if canvas.is_exporting:
            self._draw_terrain(canvas)
            painters = [CellPainter(board) for board in self.boards]
            for each in painters:
                each.draw_changed_cells(canvas, frame, route_cells)
            return painters[0].value_range
        if self._pixmap is None:
            self._pixmap = render_pixmap(canvas, self._area, self._draw_terrain)
        with QPainter(self._pixmap) as painter:  # only the cells that have changed are drawn again
            painter.translate(-self._area.topLeft())
            cache_canvas = Canvas(painter, canvas.theme, colors=canvas.colors)
            for each in self._painters:
                each.draw_changed_cells(cache_canvas, frame, route_cells)
        canvas.painter.drawPixmap(self._area.topLeft(), self._pixmap)
        return self._painters[0].value_range

    def _draw_terrain(self, canvas: Canvas) -> None:
        canvas.fill_rect(self._area, canvas.colors.panel)
        for terrain in self._terrains:
            terrain.draw_terrain(canvas)

    def _draw_agents(
        self,
        canvas: Canvas,
        frame: ControlFrame,
        frames: Sequence[ControlFrame],
        routes: list[Route],
    ) -> list[QRectF]:
        """Draw the agents, and return where they stop. Several have their routes' colors."""
        board = self.boards[-1]
        if len(routes) < 2:
            return draw_agent(canvas, board, frame, 0, canvas.colors.foreground)
        rects = []
        for each, route in zip(frames, routes, strict=True):
            offset = route.get_offset(board, canvas.theme.scale)
            color = canvas.colors.get_learner_color(each.learner_index)
            rects += draw_agent(canvas, board, each, offset, color)
        return rects

    def _draw_route_labels(
        self, canvas: Canvas, routes: list[Route], names: list[QRectF], marks: list[QRectF]
    ) -> list[QRectF]:
        """Label `routes` in the key or on the map, and return the labels that are on the map.

        Those are clear of `names`, and of `marks` too if there is space.
        """
        labels: list[QRectF] = []
        board = self.boards[-1]
        box = board.box
        for index, (route, name) in enumerate(zip(routes, self._request.names, strict=False)):
            if self._layout.route_entries:
                draw_route_entry(canvas, self._layout.route_entries[index], route, name)
                continue
            text = f"{name}: {route.status}"
            width, height = measure_pill(canvas.theme, text, LABEL_SIZE)
            rows = np.arange(box.top() + 0.8 * height, box.bottom(), 0.6 * height).tolist()
            columns = (box.center().x(), box.left(), box.right())
            centers = [
                *route.iterate_label_centers(board, canvas.theme.scale),
                *starmap(complex, product(columns, rows)),
            ]
            find_rect = partial(find_free_rect, centers, (width, height), box)
            if rect := find_rect(names + labels + marks) or find_rect(names + labels):
                color = canvas.colors.get_learner_color(route.learner_index)
                center = to_complex(rect.center())
                canvas.draw_pill(center, text, LABEL_SIZE, canvas.colors.panel, color)
                labels.append(rect)
        return labels

    def _draw_headings(
        self, canvas: Canvas, frame: ControlFrame, value_range: Interval | None
    ) -> None:
        """Draw the key of the shades, and the titles of a planner's two boards."""
        is_shared = len(self._request.names) > 1
        is_action = self.boards[0].numbers is Numbers.ACTION
        if value_range and (box := self._layout.scale_entry):
            title = "Q, value of an action" if is_action else "V, value of a cell"
            if is_shared:
                title = f"{title[0]} of {frame.simulation.learner_names[frame.learner_index]}"
            draw_scale_entry(canvas, box, title, value_range)
        if len(self.boards) > 1:
            values, actions = self.boards
            title = f"Values of {frame.policy_name}" if frame.policy_name else "Values"
            draw_title(canvas, values, title, "Values")
            title = "Greedy routes" if is_shared else "Greedy actions for these values"
            draw_title(canvas, actions, title, "Greedy")
