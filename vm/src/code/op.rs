//! The instruction set, declared once.
//!
//! Every fact about an opcode is a column of the table at the end of this file. The verifier, the
//! loader, the profiler and the stepper read those columns, and keep no lists of their own.

use super::Kind;

/// The sort of work that an opcode does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    Move,
    Arithmetic,
    Conversion,
    Text,
    Branch,
    Index,
    List,
    Allocation,
    Call,
    Thread,
}

/// What an instruction does with one of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    None,
    In(Kind),
    Out(Kind),
    InOut(Kind),
    /// Both operands are words, or both are pointers.
    WordOrPointer,
    /// A module handle, or nothing for this module.
    InOrNone,
    /// Reads a value of the instruction's `Type`.
    InBlock,
    /// Writes a value of the instruction's `Type`.
    OutBlock,
    /// Where a call's result will go.
    Place,
    Label,
    Type,
    /// The type of a declared exception that is raised for the first time, or nothing.
    TypeOrNone,
    /// An entry of [`Code::functions`](super::Code::functions).
    Function,
    /// An entry of [`Code::calls`](super::Code::calls).
    Call,
    /// A `Call` if there is a module handle, else a `Function`.
    FunctionOrCall,
    /// An entry of [`Code::interfaces`](super::Code::interfaces).
    Interface,
    /// An entry of [`Code::cases`](super::Code::cases).
    Case,
    /// An entry of [`Code::alts`](super::Code::alts).
    Alt,
}

/// Where control goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// To the next instruction.
    Next,
    /// To its label if a condition holds, and otherwise to the next instruction.
    Branch,
    /// To its label.
    Jump,
    /// To one arm of its table.
    Case,
    /// Into a function, and to the next instruction when that returns.
    Call,
    /// Back to the caller.
    Return,
    /// To an exception handler, or nowhere.
    Abort,
}

/// The part that an instruction plays in building a call's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameUse {
    None,
    Opens,
    /// Says where the open frame's result goes.
    PlacesResult,
    /// Hands the open frame to a function or a new thread.
    Closes,
}

/// How much work one execution does, apart from freeing what it drops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// The same each time.
    Fixed,
    /// More for a longer string, array or list, a deeper stack or a larger module.
    Varies,
    /// Fixed if it calls compiled code, but a built-in function does all its work within it.
    MayBeBuiltin,
}

/// What one execution takes from the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allocation {
    None,
    /// One record of its type.
    Record,
    /// One list cell for its input.
    ListCell,
    /// Something whose size only running it can tell, or nothing.
    Varies,
    /// Whatever a built-in function allocates.
    MayBeBuiltin,
}

/// The columns that are the same for most opcodes. Each has a method of [`Op`], which describes it.
#[derive(Clone, Copy)]
struct Facts {
    flow: Flow,
    frame_use: FrameUse,
    effort: Effort,
    allocation: Allocation,
    mirror: Option<Op>,
    waits: bool,
    ends_borrows: bool,
    may_borrow: bool,
    may_spend: bool,
    needs_plain_block: bool,
}

/// An opcode such as `subw`, of which there is nothing special to say.
const PLAIN: Facts = Facts {
    flow: Flow::Next,
    frame_use: FrameUse::None,
    effort: Effort::Fixed,
    allocation: Allocation::None,
    mirror: None,
    waits: false,
    ends_borrows: false,
    may_borrow: false,
    may_spend: false,
    needs_plain_block: false,
};
const BRANCHES: Facts = Facts { flow: Flow::Branch, ..PLAIN };
const VARIES: Facts = Facts { effort: Effort::Varies, ..PLAIN };
const ALLOCATES: Facts = Facts { allocation: Allocation::Varies, ..VARIES };
const CONSES: Facts = Facts { allocation: Allocation::ListCell, ..PLAIN };
const CALLS: Facts =
    Facts { flow: Flow::Call, frame_use: FrameUse::Closes, ends_borrows: true, ..PLAIN };
const COMMUNICATES: Facts = Facts { waits: true, ends_borrows: true, ..PLAIN };

struct Row {
    name: &'static str,
    roles: [Role; 3],
    meaning: &'static str,
    example: &'static str,
    family: Family,
    slow_because: &'static str,
    facts: Facts,
}

macro_rules! opcodes {
    ($($family:ident ($shared:expr) $slow_because:literal {
        $($op:ident $name:literal [$($role:expr),*] $meaning:literal $example:literal
            $({ $($column:ident: $value:expr),* })?;)*
    })*) => {
        /// An operation, under its Dis name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Op {
            $($(#[doc = $meaning] $op,)*)*
        }

        impl Op {
            /// Every opcode.
            pub const ALL: &[Op] = &[$($(Op::$op,)*)*];
        }

        /// A row for each opcode. The macro lists them as it lists the variants of [`Op`].
        static TABLE: &[Row] = {
            use {Kind::*, Role::*};
            &[$($(Row {
                name: $name,
                roles: [$($role),*],
                meaning: $meaning,
                example: $example,
                family: Family::$family,
                slow_because: $slow_because,
                facts: Facts { $($($column: $value,)*)? ..$shared },
            },)*)*]
        };
    };
}

impl Op {
    const fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }

    /// The opcode with this Dis name.
    pub fn from_name(name: &str) -> Option<Op> {
        Op::ALL.iter().copied().find(|op| op.name() == name)
    }

    pub const fn name(self) -> &'static str {
        self.row().name
    }

    /// What it does with its operands `a`, `b` and `c`.
    pub const fn roles(self) -> [Role; 3] {
        self.row().roles
    }

    /// What it does, in a few words.
    pub const fn meaning(self) -> &'static str {
        self.row().meaning
    }

    /// Source that compiles to it, in terms of its operands.
    pub const fn example(self) -> &'static str {
        self.row().example
    }

    pub const fn family(self) -> Family {
        self.row().family
    }

    /// What makes it slow, in a sentence.
    pub const fn slow_because(self) -> &'static str {
        self.row().slow_because
    }

    pub const fn flow(self) -> Flow {
        self.row().facts.flow
    }

    pub const fn frame_use(self) -> FrameUse {
        self.row().facts.frame_use
    }

    pub const fn effort(self) -> Effort {
        self.row().facts.effort
    }

    pub const fn allocation(self) -> Allocation {
        self.row().facts.allocation
    }

    /// The opcode that gives the same result with `a` and `b` exchanged: `bgtw` for `bltw`.
    pub const fn mirror(self) -> Option<Op> {
        self.row().facts.mirror
    }

    /// Whether it is a channel operation, which may make its thread wait.
    pub const fn waits(self) -> bool {
        self.row().facts.waits
    }

    /// Whether it ends every borrow, whatever its operands. Writing a counted pointer does too.
    pub const fn ends_borrows(self) -> bool {
        self.row().facts.ends_borrows
    }

    /// Whether its output may be a borrow slot, in which case it counts no reference.
    pub const fn may_borrow(self) -> bool {
        self.row().facts.may_borrow
    }

    /// Whether its input may be [`Spent`](super::Operand::Spent).
    pub const fn may_spend(self) -> bool {
        self.row().facts.may_spend
    }

    /// Whether its type must hold no pointers.
    pub const fn needs_plain_block(self) -> bool {
        self.row().facts.needs_plain_block
    }

    /// Whether the next instruction can run after it without being jumped to.
    pub const fn falls_through(self) -> bool {
        match self.flow() {
            Flow::Next | Flow::Branch | Flow::Call => true,
            Flow::Jump | Flow::Case | Flow::Return | Flow::Abort => false,
        }
    }
}

// A group gives its family, the facts that its opcodes share, and what makes them slow. A row gives
// the roles of `a`, `b` and `c`, the meaning, an example, and in braces any facts of its own.
opcodes! {
    Move (PLAIN) "Almost nothing: dispatch is most of it, unless the memory is not in the cache." {
        Nop "nop" [None, None, None] "do nothing; the profiler is calibrated on it" ";";
        Movb "movb" [In(Byte), None, Out(Byte)] "copy a byte" "c = a";
        Movw "movw" [In(Word), None, Out(Word)] "copy an int" "c = a";
        Movl "movl" [In(Big), None, Out(Big)] "copy a big" "c = a";
        Movf "movf" [In(Real), None, Out(Real)] "copy a real" "c = a";
        Movm "movm" [InBlock, Type, OutBlock] "copy a tuple or adt that holds no pointers" "c = a" { needs_plain_block: true };
    }
    Move (PLAIN) "Reference counts: the value that it overwrites may be freed, with all that it holds." {
        Movp "movp" [In(Pointer), None, Out(Pointer)] "copy a pointer" "c = a" { may_borrow: true, may_spend: true };
        Movmp "movmp" [InBlock, Type, OutBlock] "copy a tuple or adt that holds pointers" "c = a";
    }
    Arithmetic (PLAIN) "Almost nothing: dispatch is most of it." {
        Addb "addb" [In(Byte), In(Byte), Out(Byte)] "add bytes" "c = a + b" { mirror: Some(Op::Addb) };
        Addw "addw" [In(Word), In(Word), Out(Word)] "add ints" "c = a + b" { mirror: Some(Op::Addw) };
        Addl "addl" [In(Big), In(Big), Out(Big)] "add bigs" "c = a + b" { mirror: Some(Op::Addl) };
        Addf "addf" [In(Real), In(Real), Out(Real)] "add reals" "c = a + b" { mirror: Some(Op::Addf) };
        Subb "subb" [In(Byte), In(Byte), Out(Byte)] "subtract bytes" "c = a - b";
        Subw "subw" [In(Word), In(Word), Out(Word)] "subtract ints" "c = a - b";
        Subl "subl" [In(Big), In(Big), Out(Big)] "subtract bigs" "c = a - b";
        Subf "subf" [In(Real), In(Real), Out(Real)] "subtract reals" "c = a - b";
        Mulb "mulb" [In(Byte), In(Byte), Out(Byte)] "multiply bytes" "c = a * b" { mirror: Some(Op::Mulb) };
        Mulw "mulw" [In(Word), In(Word), Out(Word)] "multiply ints" "c = a * b" { mirror: Some(Op::Mulw) };
        Mull "mull" [In(Big), In(Big), Out(Big)] "multiply bigs" "c = a * b" { mirror: Some(Op::Mull) };
        Mulf "mulf" [In(Real), In(Real), Out(Real)] "multiply reals" "c = a * b" { mirror: Some(Op::Mulf) };
        Andb "andb" [In(Byte), In(Byte), Out(Byte)] "and the bits of bytes" "c = a & b" { mirror: Some(Op::Andb) };
        Andw "andw" [In(Word), In(Word), Out(Word)] "and the bits of ints" "c = a & b" { mirror: Some(Op::Andw) };
        Andl "andl" [In(Big), In(Big), Out(Big)] "and the bits of bigs" "c = a & b" { mirror: Some(Op::Andl) };
        Orb "orb" [In(Byte), In(Byte), Out(Byte)] "or the bits of bytes" "c = a | b" { mirror: Some(Op::Orb) };
        Orw "orw" [In(Word), In(Word), Out(Word)] "or the bits of ints" "c = a | b" { mirror: Some(Op::Orw) };
        Orl "orl" [In(Big), In(Big), Out(Big)] "or the bits of bigs" "c = a | b" { mirror: Some(Op::Orl) };
        Xorb "xorb" [In(Byte), In(Byte), Out(Byte)] "exclusive-or the bits of bytes" "c = a ^ b" { mirror: Some(Op::Xorb) };
        Xorw "xorw" [In(Word), In(Word), Out(Word)] "exclusive-or the bits of ints" "c = a ^ b" { mirror: Some(Op::Xorw) };
        Xorl "xorl" [In(Big), In(Big), Out(Big)] "exclusive-or the bits of bigs" "c = a ^ b" { mirror: Some(Op::Xorl) };
        Shlb "shlb" [In(Byte), In(Word), Out(Byte)] "shift a byte left" "c = a << b";
        Shlw "shlw" [In(Word), In(Word), Out(Word)] "shift an int left" "c = a << b";
        Shll "shll" [In(Big), In(Word), Out(Big)] "shift a big left" "c = a << b";
        Shrb "shrb" [In(Byte), In(Word), Out(Byte)] "shift a byte right" "c = a >> b";
        Shrw "shrw" [In(Word), In(Word), Out(Word)] "shift an int right" "c = a >> b";
        Shrl "shrl" [In(Big), In(Word), Out(Big)] "shift a big right" "c = a >> b";
        Negf "negf" [In(Real), None, Out(Real)] "negate a real" "c = -a";
        Mulx "mulx" [In(Word), In(Real), InOut(Word)] "multiply fixed-point numbers and rescale" "c *= a";
    }
    Arithmetic (PLAIN) "Division takes the processor ten to twenty cycles, and a power takes several multiplications." {
        Divb "divb" [In(Byte), In(Byte), Out(Byte)] "divide bytes" "c = a / b";
        Divw "divw" [In(Word), In(Word), Out(Word)] "divide ints" "c = a / b";
        Divl "divl" [In(Big), In(Big), Out(Big)] "divide bigs" "c = a / b";
        Divf "divf" [In(Real), In(Real), Out(Real)] "divide reals" "c = a / b";
        Modb "modb" [In(Byte), In(Byte), Out(Byte)] "take the remainder of bytes" "c = a % b";
        Modw "modw" [In(Word), In(Word), Out(Word)] "take the remainder of ints" "c = a % b";
        Modl "modl" [In(Big), In(Big), Out(Big)] "take the remainder of bigs" "c = a % b";
        Expw "expw" [In(Word), In(Word), Out(Word)] "raise an int to a power" "c = a ** b";
        Expl "expl" [In(Big), In(Word), Out(Big)] "raise a big to a power" "c = a ** b";
        Expf "expf" [In(Real), In(Word), Out(Real)] "raise a real to a power" "c = a ** b";
        Divx "divx" [In(Word), In(Real), InOut(Word)] "divide fixed-point numbers and rescale" "c /= a";
    }
    Conversion (PLAIN) "Almost nothing: dispatch is most of it." {
        Cvtbw "cvtbw" [In(Byte), None, Out(Word)] "convert a byte to an int" "c = int a";
        Cvtwb "cvtwb" [In(Word), None, Out(Byte)] "convert an int to a byte" "c = byte a";
        Cvtwl "cvtwl" [In(Word), None, Out(Big)] "convert an int to a big" "c = big a";
        Cvtlw "cvtlw" [In(Big), None, Out(Word)] "convert a big to an int" "c = int a";
        Cvtwf "cvtwf" [In(Word), None, Out(Real)] "convert an int to a real" "c = real a";
        Cvtfw "cvtfw" [In(Real), None, Out(Word)] "convert a real to an int" "c = int a";
        Cvtlf "cvtlf" [In(Big), None, Out(Real)] "convert a big to a real" "c = real a";
        Cvtfl "cvtfl" [In(Real), None, Out(Big)] "convert a real to a big" "c = big a";
        Cvtxx "cvtxx" [In(Word), In(Real), Out(Word)] "convert between fixed-point scales" "c = Cents(a)";
        Cvtfx "cvtfx" [In(Real), In(Real), Out(Word)] "convert a real to fixed point" "c = Cents(a)";
        Cvtxf "cvtxf" [In(Word), In(Real), Out(Real)] "convert fixed point to a real" "c = real a";
    }
    Text (VARIES) "It reads every digit." {
        Cvtcw "cvtcw" [In(Pointer), None, Out(Word)] "convert a string to an int" "c = int a";
        Cvtcl "cvtcl" [In(Pointer), None, Out(Big)] "convert a string to a big" "c = big a";
        Cvtcf "cvtcf" [In(Pointer), None, Out(Real)] "convert a string to a real" "c = real a";
    }
    Allocation (ALLOCATES) "It makes a new string or array, and works on every character." {
        Cvtwc "cvtwc" [In(Word), None, Out(Pointer)] "convert an int to a string" "c = string a";
        Cvtlc "cvtlc" [In(Big), None, Out(Pointer)] "convert a big to a string" "c = string a";
        Cvtfc "cvtfc" [In(Real), None, Out(Pointer)] "convert a real to a string" "c = string a";
        Cvtca "cvtca" [In(Pointer), None, Out(Pointer)] "encode a string as UTF-8 bytes" "c = array of byte a";
        Cvtac "cvtac" [In(Pointer), None, Out(Pointer)] "decode UTF-8 bytes into a string" "c = string a";
        Slicec "slicec" [In(Word), In(Word), InOut(Pointer)] "cut a string down to a slice" "c = c[a:b]";
    }
    Branch (BRANCHES) "A way that the processor did not predict costs as much as ten simple opcodes." {
        Beqb "beqb" [In(Byte), In(Byte), Label] "branch if equal, comparing bytes" "if(a == b)" { mirror: Some(Op::Beqb) };
        Bneb "bneb" [In(Byte), In(Byte), Label] "branch if not equal, comparing bytes" "if(a != b)" { mirror: Some(Op::Bneb) };
        Bltb "bltb" [In(Byte), In(Byte), Label] "branch if less, comparing bytes" "if(a < b)" { mirror: Some(Op::Bgtb) };
        Bleb "bleb" [In(Byte), In(Byte), Label] "branch if less or equal, comparing bytes" "if(a <= b)" { mirror: Some(Op::Bgeb) };
        Bgtb "bgtb" [In(Byte), In(Byte), Label] "branch if greater, comparing bytes" "if(a > b)" { mirror: Some(Op::Bltb) };
        Bgeb "bgeb" [In(Byte), In(Byte), Label] "branch if greater or equal, comparing bytes" "if(a >= b)" { mirror: Some(Op::Bleb) };
        Beqw "beqw" [WordOrPointer, WordOrPointer, Label] "branch if equal, comparing ints or pointers" "if(a == b)" { mirror: Some(Op::Beqw) };
        Bnew "bnew" [WordOrPointer, WordOrPointer, Label] "branch if not equal, comparing ints or pointers" "if(a != b)" { mirror: Some(Op::Bnew) };
        Bltw "bltw" [In(Word), In(Word), Label] "branch if less, comparing ints" "if(a < b)" { mirror: Some(Op::Bgtw) };
        Blew "blew" [In(Word), In(Word), Label] "branch if less or equal, comparing ints" "if(a <= b)" { mirror: Some(Op::Bgew) };
        Bgtw "bgtw" [In(Word), In(Word), Label] "branch if greater, comparing ints" "if(a > b)" { mirror: Some(Op::Bltw) };
        Bgew "bgew" [In(Word), In(Word), Label] "branch if greater or equal, comparing ints" "if(a >= b)" { mirror: Some(Op::Blew) };
        Beql "beql" [In(Big), In(Big), Label] "branch if equal, comparing bigs" "if(a == b)" { mirror: Some(Op::Beql) };
        Bnel "bnel" [In(Big), In(Big), Label] "branch if not equal, comparing bigs" "if(a != b)" { mirror: Some(Op::Bnel) };
        Bltl "bltl" [In(Big), In(Big), Label] "branch if less, comparing bigs" "if(a < b)" { mirror: Some(Op::Bgtl) };
        Blel "blel" [In(Big), In(Big), Label] "branch if less or equal, comparing bigs" "if(a <= b)" { mirror: Some(Op::Bgel) };
        Bgtl "bgtl" [In(Big), In(Big), Label] "branch if greater, comparing bigs" "if(a > b)" { mirror: Some(Op::Bltl) };
        Bgel "bgel" [In(Big), In(Big), Label] "branch if greater or equal, comparing bigs" "if(a >= b)" { mirror: Some(Op::Blel) };
        Beqf "beqf" [In(Real), In(Real), Label] "branch if equal, comparing reals" "if(a == b)" { mirror: Some(Op::Beqf) };
        Bnef "bnef" [In(Real), In(Real), Label] "branch if not equal, comparing reals" "if(a != b)" { mirror: Some(Op::Bnef) };
        Bltf "bltf" [In(Real), In(Real), Label] "branch if less, comparing reals" "if(a < b)" { mirror: Some(Op::Bgtf) };
        Blef "blef" [In(Real), In(Real), Label] "branch if less or equal, comparing reals" "if(a <= b)" { mirror: Some(Op::Bgef) };
        Bgtf "bgtf" [In(Real), In(Real), Label] "branch if greater, comparing reals" "if(a > b)" { mirror: Some(Op::Bltf) };
        Bgef "bgef" [In(Real), In(Real), Label] "branch if greater or equal, comparing reals" "if(a >= b)" { mirror: Some(Op::Blef) };
        Jmp "jmp" [None, None, Label] "jump" "for(;;)" { flow: Flow::Jump };
        Case "case" [In(Word), Case, None] "jump to the arm that matches an int" "case a {" { flow: Flow::Case };
        Casel "casel" [In(Big), Case, None] "jump to the arm that matches a big" "case a {" { flow: Flow::Case };
    }
    Branch (Facts { flow: Flow::Branch, ..VARIES }) "It compares character by character until the strings differ." {
        Beqc "beqc" [In(Pointer), In(Pointer), Label] "branch if equal, comparing strings" "if(a == b)" { mirror: Some(Op::Beqc) };
        Bnec "bnec" [In(Pointer), In(Pointer), Label] "branch if not equal, comparing strings" "if(a != b)" { mirror: Some(Op::Bnec) };
        Bltc "bltc" [In(Pointer), In(Pointer), Label] "branch if less, comparing strings" "if(a < b)" { mirror: Some(Op::Bgtc) };
        Blec "blec" [In(Pointer), In(Pointer), Label] "branch if less or equal, comparing strings" "if(a <= b)" { mirror: Some(Op::Bgec) };
        Bgtc "bgtc" [In(Pointer), In(Pointer), Label] "branch if greater, comparing strings" "if(a > b)" { mirror: Some(Op::Bltc) };
        Bgec "bgec" [In(Pointer), In(Pointer), Label] "branch if greater or equal, comparing strings" "if(a >= b)" { mirror: Some(Op::Blec) };
        Casec "casec" [In(Pointer), Case, None] "jump to the arm that matches a string" "case a {" { flow: Flow::Case };
    }
    Index (PLAIN) "A bounds check. A cache miss shows in the opcode that then uses the element." {
        Indb "indb" [In(Pointer), In(Word), Out(Borrow)] "find an element in an array of bytes" "a[b]";
        Indw "indw" [In(Pointer), In(Word), Out(Borrow)] "find an element in an array of ints" "a[b]";
        Indl "indl" [In(Pointer), In(Word), Out(Borrow)] "find an element in an array of bigs or pointers" "a[b]";
        Indf "indf" [In(Pointer), In(Word), Out(Borrow)] "find an element in an array of reals" "a[b]";
        Indx "indx" [In(Pointer), In(Word), Out(Borrow)] "find an element in an array of tuples or adts" "a[b]";
    }
    Index (PLAIN) "Almost nothing: arrays and strings know their length." {
        Lena "lena" [In(Pointer), None, Out(Word)] "get an array's length" "c = len a";
        Lenc "lenc" [In(Pointer), None, Out(Word)] "get a string's length" "c = len a";
        Indc "indc" [In(Pointer), In(Word), Out(Word)] "get one character of a string" "c = a[b]";
    }
    Move (VARIES) "It copies every element." {
        Slicela "slicela" [In(Pointer), In(Word), In(Pointer)] "copy one array into another" "c[b:] = a" { ends_borrows: true };
    }
    Allocation (ALLOCATES) "It copies the whole string, unless nothing else refers to it and it has room to grow." {
        Addc "addc" [In(Pointer), In(Pointer), Out(Pointer)] "join two strings" "c = a + b";
        Insc "insc" [In(Word), In(Word), InOut(Pointer)] "set or append one character of a string" "c[b] = a";
    }
    List (PLAIN) "Following a pointer can miss the cache, and the value that it overwrites may be freed." {
        Headb "headb" [In(Pointer), None, Out(Byte)] "get the byte at the head of a list" "c = hd a";
        Headw "headw" [In(Pointer), None, Out(Word)] "get the int at the head of a list" "c = hd a";
        Headl "headl" [In(Pointer), None, Out(Big)] "get the big at the head of a list" "c = hd a";
        Headf "headf" [In(Pointer), None, Out(Real)] "get the real at the head of a list" "c = hd a";
        Headp "headp" [In(Pointer), None, Out(Pointer)] "get the pointer at the head of a list" "c = hd a" { may_borrow: true };
        Headm "headm" [In(Pointer), Type, OutBlock] "get a tuple or adt that holds no pointers from the head of a list" "c = hd a" { needs_plain_block: true };
        Headmp "headmp" [In(Pointer), Type, OutBlock] "get a tuple or adt that holds pointers from the head of a list" "c = hd a";
        Tail "tail" [In(Pointer), None, Out(Pointer)] "get the rest of a list" "c = tl a" { may_borrow: true };
    }
    List (VARIES) "It walks the whole list, every time." {
        Lenl "lenl" [In(Pointer), None, Out(Word)] "count a list's elements" "c = len a";
    }
    Allocation (CONSES) "It takes memory from the heap and clears it; some later opcode pays to free it." {
        Consb "consb" [In(Byte), None, InOut(Pointer)] "put a byte at the front of a list" "c = a :: c";
        Consw "consw" [In(Word), None, InOut(Pointer)] "put an int at the front of a list" "c = a :: c";
        Consl "consl" [In(Big), None, InOut(Pointer)] "put a big at the front of a list" "c = a :: c";
        Consf "consf" [In(Real), None, InOut(Pointer)] "put a real at the front of a list" "c = a :: c";
        Consp "consp" [In(Pointer), None, InOut(Pointer)] "put a pointer at the front of a list" "c = a :: c";
        Consm "consm" [InBlock, Type, InOut(Pointer)] "put a tuple or adt that holds no pointers at the front of a list" "c = a :: c" { needs_plain_block: true };
        Consmp "consmp" [InBlock, Type, InOut(Pointer)] "put a tuple or adt that holds pointers at the front of a list" "c = a :: c";
        New "new" [None, Type, Out(Pointer)] "make a record" "c = ref Adt" { allocation: Allocation::Record };
    }
    Allocation (ALLOCATES) "It takes memory from the heap and clears it; some later opcode pays to free it." {
        Newa "newa" [In(Word), Type, Out(Pointer)] "make an array" "c = array[a] of b";
        Slicea "slicea" [In(Word), In(Word), InOut(Pointer)] "make an array that shares part of another" "c = c[a:b]";
        Newcb "newcb" [In(Word), Type, Out(Pointer)] "make a channel of bytes" "c = chan[a] of b";
        Newcw "newcw" [In(Word), Type, Out(Pointer)] "make a channel of ints" "c = chan[a] of b";
        Newcl "newcl" [In(Word), Type, Out(Pointer)] "make a channel of bigs" "c = chan[a] of b";
        Newcf "newcf" [In(Word), Type, Out(Pointer)] "make a channel of reals" "c = chan[a] of b";
        Newcp "newcp" [In(Word), Type, Out(Pointer)] "make a channel of pointers" "c = chan[a] of b";
        Newcm "newcm" [In(Word), Type, Out(Pointer)] "make a channel of tuples or adts without pointers" "c = chan[a] of b";
        Newcmp "newcmp" [In(Word), Type, Out(Pointer)] "make a channel of tuples or adts with pointers" "c = chan[a] of b";
        Movpc "movpc" [InOrNone, FunctionOrCall, Out(Pointer)] "make a reference to a function" "c = function" { effort: Effort::Fixed };
    }
    Call (PLAIN) "Little alone, but every call pays for its frame, its arguments, its result, the jump and the return." {
        Frame "frame" [None, Function, None] "open a frame for the arguments of a call" "f(...)" { frame_use: FrameUse::Opens };
        Mframe "mframe" [In(Pointer), Call, None] "open a frame for a call into a module or through a reference" "m->f(...)" { frame_use: FrameUse::Opens };
        Lea "lea" [Place, None, None] "tell the open frame where its result goes" "x = f(...)" { frame_use: FrameUse::PlacesResult };
        Call "call" [None, Function, None] "call a function of this module" "f(...)" { flow: Flow::Call, frame_use: FrameUse::Closes, ends_borrows: true };
    }
    Call (CALLS) "It looks the function up and switches modules. A built-in function does all its work within this opcode." {
        Mcall "mcall" [In(Pointer), Call, None] "call into a module or through a reference" "m->f(...)" { effort: Effort::MayBeBuiltin, allocation: Allocation::MayBeBuiltin };
    }
    Call (PLAIN) "It drops the frame's pointers, and so frees whatever only they held." {
        Ret "ret" [None, None, None] "return to the caller" "return" { flow: Flow::Return };
    }
    Call (VARIES) "It searches the callers for a handler, and frees the frames on the way." {
        Raise "raise" [In(Pointer), TypeOrNone, None] "raise an exception" "raise a" { flow: Flow::Abort };
    }
    Call (ALLOCATES) "It links the module's functions and makes a fresh copy of its data." {
        Load "load" [In(Pointer), Interface, Out(Pointer)] "load a module" "c = load M a";
    }
    Thread (Facts { ends_borrows: true, ..VARIES }) "It makes or frees a thread's stack." {
        Spawn "spawn" [None, Function, None] "start a thread in a function of this module" "spawn f(...)" { frame_use: FrameUse::Closes };
        Mspawn "mspawn" [In(Pointer), Call, None] "start a thread in a module or through a reference" "spawn m->f(...)" { frame_use: FrameUse::Closes };
        Exit "exit" [None, None, None] "end this thread" "exit" { flow: Flow::Abort };
    }
    Thread (COMMUNICATES) "With no partner and no room in a buffer the thread must wait, and the scheduler runs another." {
        Send "send" [InBlock, Type, In(Pointer)] "send on a channel" "c <-= a";
        Recv "recv" [In(Pointer), Type, OutBlock] "receive from a channel" "c = <-a";
        Alt "alt" [None, Alt, Out(Word)] "wait until one of several channels is ready" "alt {" { effort: Effort::Varies };
        Nbalt "nbalt" [None, Alt, Out(Word)] "use one of several channels if any is ready" "alt { * =>" { effort: Effort::Varies };
    }
}
