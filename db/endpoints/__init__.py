"""The judge's cached replies, and answers to which of two outputs is better."""
