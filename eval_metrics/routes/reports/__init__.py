"""What routing and answer reports share: saving, reading and comparing them."""
