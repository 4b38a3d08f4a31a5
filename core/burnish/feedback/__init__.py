"""The record of suggestions and what was kept: its database, masking, mining and erasing."""
