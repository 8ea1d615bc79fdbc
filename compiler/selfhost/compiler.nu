// The state of one compilation. Its parts name one another by index, so none borrows from another.

$ `stdlib/core/io.nu`
$ `stdlib/core/mem.nu`
$ `stdlib/core/string.nu`
$ `stdlib/std/floatbits.nu`
$ `table.nu`
$ `diagnostics.nu`
$ `syntax/names.nu`
$ `syntax/lexer.nu`
$ `syntax/cursor.nu`
$ `syntax/files.nu`
$ `declare/namespace.nu`
$ `declare/scan.nu`
$ `declare/types.nu`
$ `declare/type_syntax.nu`
$ `declare/layout.nu`
$ `declare/lifecycle.nu`
$ `declare/instances.nu`
$ `declare/traits.nu`
$ `declare/globals.nu`
$ `declare/resolve.nu`
$ `check/tree.nu`
$ `check/statements.nu`
$ `check/expressions.nu`
$ `check/conversions.nu`
$ `check/operators.nu`
$ `check/casts.nu`
$ `check/places.nu`
$ `check/literals.nu`
$ `check/branches.nu`
$ `check/patterns.nu`
$ `check/calls.nu`
$ `check/closures.nu`
$ `check/intrinsics.nu`
$ `emit/writer.nu`
$ `emit/instructions.nu`
$ `emit/labels.nu`
$ `emit/module.nu`
$ `emit/frame.nu`
$ `emit/scopes.nu`
$ `emit/ownership.nu`
$ `emit/expressions.nu`
$ `emit/variables.nu`
$ `emit/assignments.nu`
$ `emit/places.nu`
$ `emit/scalars.nu`
$ `emit/literals.nu`
$ `emit/control.nu`
$ `emit/matches.nu`
$ `emit/calls.nu`
$ `emit/tail_calls.nu`
$ `emit/closures.nu`
$ `emit/intrinsics.nu`
$ `emit/exits.nu`
$ `emit/functions.nu`
$ `emit/glue.nu`

: Compiler {
    String library
    Verdict verdict
    Names names
    ( Vec File ) files
    ( Vec Token ) tokens
    Cursor cursor
    ( Vec TypeArgument ) type_arguments
    Namespace namespace
    Table lists
    Types types
    Instances instances
    Impls impls
    ( Vec Global ) globals
    Tree tree
    Writer writer
    Module module
    Frame frame
    Round round
    // The program can recover from a panic, so its calls need a way out.
    b unwinds
}

@ compiler_new s library → Compiler {
    : ~ Compiler c @ Compiler {
        ( string_from library )
        @ Verdict {}
        ( names_new )
        ( vec_new [File] )
        ( vec_new [Token] )
        @ Cursor {}
        ( vec_new [TypeArgument] )
        ( namespace_new )
        ( table_new )
        ( types_new )
        ( instances_new )
        ( impls_new )
        ( vec_new [Global] )
        ( tree_new NONE )
        ( writer_new )
        ( module_new )
        ( frame_new )
    }
    ( add_primitive_types c )
    c
}
