"""The parts of `--method=pretrained`: a frozen encoder, a cache of its features, and a head."""
