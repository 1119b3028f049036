"""What a suite asks for, and how its YAML file is read and checked."""
