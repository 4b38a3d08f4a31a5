"""Tables, HTML pages and blind reviews of an evaluation."""
