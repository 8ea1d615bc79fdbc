//! The measured program's own mess: it hangs, forks, reads standard input or prints gigabytes.
