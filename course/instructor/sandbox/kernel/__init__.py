"""The process in which a submission runs. Once a cell has run, nothing it says is trusted."""
