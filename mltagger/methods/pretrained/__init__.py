"""`--method=pretrained`: a frozen encoder, and small heads that learn words from text labels."""
