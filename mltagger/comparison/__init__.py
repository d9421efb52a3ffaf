"""The paper's systems side by side, over several seeds."""
