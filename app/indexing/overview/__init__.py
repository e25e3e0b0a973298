"""What a collection holds, at a glance: its main groups and its timeline."""
