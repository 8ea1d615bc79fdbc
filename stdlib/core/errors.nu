// The error types that the library shares.

/// Why text could not be parsed.
: | ParseErr { BadFormat Overflow Underflow Empty TrailingGarbage }

/// Why input or output failed.
: | IoErr { NotFound PermissionDenied AlreadyExists Interrupted UnexpectedEof WriteFailed ReadFailed Other }

/// Why an index was refused.
: | BoundsErr { IndexOutOfRange NegativeIndex EmptyCollection }

/// The error in words.
///     ( parse_err_msg Empty )  // => `empty input`
@ parse_err_msg ParseErr e → s {
    ?? e {
        BadFormat → `bad format`
        Overflow → `overflow`
        Underflow → `underflow`
        Empty → `empty input`
        TrailingGarbage → `trailing garbage`
    }
}

/// The error in words.
///     ( io_err_msg Other )  // => `i/o error`
@ io_err_msg IoErr e → s {
    ?? e {
        NotFound → `not found`
        PermissionDenied → `permission denied`
        AlreadyExists → `already exists`
        Interrupted → `interrupted`
        UnexpectedEof → `unexpected eof`
        WriteFailed → `write failed`
        ReadFailed → `read failed`
        Other → `i/o error`
    }
}

/// The error in words.
///     ( bounds_err_msg NegativeIndex )  // => `negative index`
@ bounds_err_msg BoundsErr e → s {
    ?? e {
        IndexOutOfRange → `index out of range`
        NegativeIndex → `negative index`
        EmptyCollection → `empty collection`
    }
}
