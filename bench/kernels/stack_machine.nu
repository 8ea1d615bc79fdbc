// Dispatch on a tagged value: a bytecode interpreter that sums squares.

: | Op { Push i Load i Store i Add Multiply Mask i Less JumpIf i Halt }

@ run [Op code → i {
    : [i stack [i | 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0]
    : [i variables [i | 0 0 0 0]
    : ~ i top 0
    : ~ i at 0
    ~ T {
        : Op op . code at
        = at + at 1
        ?? op {
            Push value → {
                = . stack top value
                = top + top 1
            }
            Load slot → {
                = . stack top . variables slot
                = top + top 1
            }
            Store slot → {
                = top - top 1
                = . variables slot . stack top
            }
            Add → {
                = top - top 1
                = . stack - top 1 + . stack - top 1 . stack top
            }
            Multiply → {
                = top - top 1
                = . stack - top 1 * . stack - top 1 . stack top
            }
            Mask bits → { = . stack - top 1 & . stack - top 1 bits }
            Less → {
                = top - top 1
                = . stack - top 1 # i < . stack - top 1 . stack top
            }
            JumpIf target → {
                = top - top 1
                ? . stack top { = at target } {}
            }
            Halt → break
        }
    }
    . stack - top 1
}

@ main → v {
    : [Op code [Op |
    @ Op { Load 0 } @ Op { Load 0 } Multiply @ Op { Load 1 } Add @ Op { Mask 0xffffff } @ Op { Store 1 }
    @ Op { Load 0 } @ Op { Push 1 } Add @ Op { Store 0 }
    @ Op { Load 0 } @ Op { Push ( atoll ( nurl_argv 1 ) ) } Less @ Op { JumpIf 0 }
    @ Op { Load 1 } Halt
    ]
    ( nurl_println_int ( run code ) )
}
