// The program's arguments, environment and working directory.
