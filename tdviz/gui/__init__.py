"""All of Qt: the window, its panels, charts and exports."""
