"""What Burnish asks of the machine that it runs on."""
