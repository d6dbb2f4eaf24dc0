"""The metrics and the layout that fit any evaluation."""
