"""What a brand's tests and its tuned model show, laid out for people."""
