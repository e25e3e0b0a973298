"""The data folder and its database: all SQL about images and files, migrations and backup."""
