//! The stable code of each diagnostic. `explanations.md` has a section for every one.

macro_rules! codes {
    ($($name:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code { $($name),* }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$name),*];

            pub fn as_str(self) -> &'static str {
                [$($text),*][self as usize]
            }
        }
    };
}

codes! {
    StrayCharacter "E0101"
    BadNumber "E0102"
    UnclosedString "E0103"
    AsciiArrow "E0104"
    UnexpectedToken "E0105"
    UnclosedBracket "E0106"
    MissingOperand "E0107"
    ExtraOperand "E0108"
    GroupingParentheses "E0109"
    InfixOperator "E0110"
    BlockAfterConditional "E0111"
    MisplacedPrefix "E0112"
    TooDeep "E0113"

    ImportNotFound "E0201"
    ModuleNotAvailable "E0202"
    BadAlias "E0203"
    UnknownName "E0204"
    UnknownType "E0205"
    Duplicate "E0206"
    Private "E0207"
    BadName "E0208"
    NotAValue "E0209"
    BadDeclaration "E0210"
    InfiniteType "E0211"
    BadInitialiser "E0212"
    BadMain "E0213"
    ForeignMissing "E0214"
    OutsideSandbox "E0215"
    ExportClash "E0216"

    Mismatch "E0301"
    BadOperand "E0302"
    BadCast "E0303"
    ArgumentCount "E0304"
    TypeArguments "E0305"
    BadLabel "E0306"
    NoSuchMember "E0307"
    BadLiteral "E0308"
    Immutable "E0309"
    NoValue "E0310"
    BadPattern "E0311"
    NotExhaustive "E0312"
    BadTry "E0313"
    MisplacedJump "E0314"
    MissingImpl "E0315"
    BadImpl "E0316"
    NotDynSafe "E0317"
    OutOfRange "E0318"
    InvalidZero "E0319"

    UseAfterMove "E0401"
    PartlyMoved "E0402"
    MovedByOtherArgument "E0403"
    UseAfterStore "E0404"
    EndedLoan "E0405"
    AliasedArguments "E0406"
    ChangedWhileIterating "E0407"
    EscapingReference "E0408"
    NoCopy "E0409"
    ConsumedBorrow "E0410"
    ReplacedBorrow "E0411"
    OwnerlessText "E0412"
    ViewOfTemporary "E0413"
    DestructorOutlivesView "E0414"
    ClosureLeaksView "E0415"
    DeferChangesResult "E0416"
    DoubleFree "E0417"
    NotThreadSafe "E0418"
    NeedsUnsafe "E0419"
    DynImplsDisagree "E0420"
    WriteToLiteral "E0421"

    UnusedValue "W0001"
    LiteralWraps "W0002"
    Unreachable "W0003"
    ForeignPrivateName "W0004"
    UnusedBinding "W0005"
    NeedlessMutable "W0006"
    RedundantFree "W0007"
    SkippedDestructor "W0008"
    NotExported "W0009"
    ComparedAddresses "W0010"
}

impl Code {
    pub fn parse(text: &str) -> Option<Code> {
        Self::ALL.iter().copied().find(|code| code.as_str().eq_ignore_ascii_case(text))
    }

    /// Markdown: a title, the rule, a program that breaks it and the mended program.
    pub fn explanation(self) -> &'static str {
        let mut sections = include_str!("explanations.md").split("\n## ");
        sections.find(|section| section.starts_with(self.as_str())).unwrap_or_default()
    }
}
