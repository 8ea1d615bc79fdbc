// Traits without methods, which tell the compiler what a type may do.

/// The value may move to another thread. Derived from a type's structure.
pub % Send [T] {}

/// Several threads may use the value at once. Derived from a type's structure.
pub % Sync [T] {}

/// Forbids Send, for this type and whatever contains it.
pub % NotSend [T] {}

/// Forbids Sync, for this type and whatever contains it.
pub % NotSync [T] {}

/// What the type lends is read-only.
pub % Frozen [T] {}

/// Dropping the value is visible outside the program, so an Rc cycle holding one is released at once.
pub % Resource [T] {}
