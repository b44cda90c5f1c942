"""Times every public view, macro, method and command at three sizes and in several shapes, and ranks the slowest."""
