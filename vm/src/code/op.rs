//! The instruction set, declared once. The verifier, disassembler and profiler all read this table.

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

struct Description {
    name: &'static str,
    roles: [Role; 3],
    meaning: &'static str,
    example: &'static str,
    family: Family,
    slow_because: &'static str,
}

macro_rules! opcodes {
    ($($family:ident $slow_because:literal {
        $($op:ident $name:literal [$($role:expr),*] $meaning:literal $example:literal;)*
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

        static DESCRIPTIONS: &[Description] = {
            use {Kind::*, Role::*};
            &[$($(Description {
                name: $name,
                roles: [$($role),*],
                meaning: $meaning,
                example: $example,
                family: Family::$family,
                slow_because: $slow_because,
            },)*)*]
        };
    };
}

impl Op {
    fn description(self) -> &'static Description {
        &DESCRIPTIONS[self as usize]
    }

    /// The opcode with this Dis name.
    pub fn from_name(name: &str) -> Option<Op> {
        Op::ALL.iter().copied().find(|op| op.name() == name)
    }

    pub fn name(self) -> &'static str {
        self.description().name
    }

    /// What it does with its operands `a`, `b` and `c`.
    pub fn roles(self) -> [Role; 3] {
        self.description().roles
    }

    /// What it does, in a few words.
    pub fn meaning(self) -> &'static str {
        self.description().meaning
    }

    /// Source that compiles to it, in terms of its operands.
    pub fn example(self) -> &'static str {
        self.description().example
    }

    pub fn family(self) -> Family {
        self.description().family
    }

    /// What makes it slow, in a sentence.
    pub fn slow_because(self) -> &'static str {
        self.description().slow_because
    }

    /// Whether the next instruction can run after it without being jumped to.
    pub fn falls_through(self) -> bool {
        use Op::*;
        !matches!(self, Jmp | Case | Casel | Casec | Ret | Raise | Exit)
    }
}

// Each group gives its family and what makes it slow; each row the roles, meaning and an example.
opcodes! {
    Move "Almost nothing: dispatch is most of it, unless the memory is not in the cache." {
        Nop "nop" [None, None, None] "do nothing; the profiler is calibrated on it" ";";
        Movb "movb" [In(Byte), None, Out(Byte)] "copy a byte" "c = a";
        Movw "movw" [In(Word), None, Out(Word)] "copy an int" "c = a";
        Movl "movl" [In(Big), None, Out(Big)] "copy a big" "c = a";
        Movf "movf" [In(Real), None, Out(Real)] "copy a real" "c = a";
        Movm "movm" [InBlock, Type, OutBlock] "copy a tuple or adt that holds no pointers" "c = a";
    }
    Move "Reference counts: the value that it overwrites may be freed, with all that it holds." {
        Movp "movp" [In(Pointer), None, Out(Pointer)] "copy a pointer" "c = a";
        Movmp "movmp" [InBlock, Type, OutBlock] "copy a tuple or adt that holds pointers" "c = a";
    }
    Arithmetic "Almost nothing: dispatch is most of it." {
        Addb "addb" [In(Byte), In(Byte), Out(Byte)] "add bytes" "c = a + b";
        Addw "addw" [In(Word), In(Word), Out(Word)] "add ints" "c = a + b";
        Addl "addl" [In(Big), In(Big), Out(Big)] "add bigs" "c = a + b";
        Addf "addf" [In(Real), In(Real), Out(Real)] "add reals" "c = a + b";
        Subb "subb" [In(Byte), In(Byte), Out(Byte)] "subtract bytes" "c = a - b";
        Subw "subw" [In(Word), In(Word), Out(Word)] "subtract ints" "c = a - b";
        Subl "subl" [In(Big), In(Big), Out(Big)] "subtract bigs" "c = a - b";
        Subf "subf" [In(Real), In(Real), Out(Real)] "subtract reals" "c = a - b";
        Mulb "mulb" [In(Byte), In(Byte), Out(Byte)] "multiply bytes" "c = a * b";
        Mulw "mulw" [In(Word), In(Word), Out(Word)] "multiply ints" "c = a * b";
        Mull "mull" [In(Big), In(Big), Out(Big)] "multiply bigs" "c = a * b";
        Mulf "mulf" [In(Real), In(Real), Out(Real)] "multiply reals" "c = a * b";
        Andb "andb" [In(Byte), In(Byte), Out(Byte)] "and the bits of bytes" "c = a & b";
        Andw "andw" [In(Word), In(Word), Out(Word)] "and the bits of ints" "c = a & b";
        Andl "andl" [In(Big), In(Big), Out(Big)] "and the bits of bigs" "c = a & b";
        Orb "orb" [In(Byte), In(Byte), Out(Byte)] "or the bits of bytes" "c = a | b";
        Orw "orw" [In(Word), In(Word), Out(Word)] "or the bits of ints" "c = a | b";
        Orl "orl" [In(Big), In(Big), Out(Big)] "or the bits of bigs" "c = a | b";
        Xorb "xorb" [In(Byte), In(Byte), Out(Byte)] "exclusive-or the bits of bytes" "c = a ^ b";
        Xorw "xorw" [In(Word), In(Word), Out(Word)] "exclusive-or the bits of ints" "c = a ^ b";
        Xorl "xorl" [In(Big), In(Big), Out(Big)] "exclusive-or the bits of bigs" "c = a ^ b";
        Shlb "shlb" [In(Byte), In(Word), Out(Byte)] "shift a byte left" "c = a << b";
        Shlw "shlw" [In(Word), In(Word), Out(Word)] "shift an int left" "c = a << b";
        Shll "shll" [In(Big), In(Word), Out(Big)] "shift a big left" "c = a << b";
        Shrb "shrb" [In(Byte), In(Word), Out(Byte)] "shift a byte right" "c = a >> b";
        Shrw "shrw" [In(Word), In(Word), Out(Word)] "shift an int right" "c = a >> b";
        Shrl "shrl" [In(Big), In(Word), Out(Big)] "shift a big right" "c = a >> b";
        Negf "negf" [In(Real), None, Out(Real)] "negate a real" "c = -a";
        Mulx "mulx" [In(Word), In(Real), InOut(Word)] "multiply fixed-point numbers and rescale" "c *= a";
    }
    Arithmetic "Division takes the processor ten to twenty cycles, and a power takes several multiplications." {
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
    Conversion "Almost nothing: dispatch is most of it." {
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
    Text "It reads every digit." {
        Cvtcw "cvtcw" [In(Pointer), None, Out(Word)] "convert a string to an int" "c = int a";
        Cvtcl "cvtcl" [In(Pointer), None, Out(Big)] "convert a string to a big" "c = big a";
        Cvtcf "cvtcf" [In(Pointer), None, Out(Real)] "convert a string to a real" "c = real a";
    }
    Allocation "It makes a new string or array, and works on every character." {
        Cvtwc "cvtwc" [In(Word), None, Out(Pointer)] "convert an int to a string" "c = string a";
        Cvtlc "cvtlc" [In(Big), None, Out(Pointer)] "convert a big to a string" "c = string a";
        Cvtfc "cvtfc" [In(Real), None, Out(Pointer)] "convert a real to a string" "c = string a";
        Cvtca "cvtca" [In(Pointer), None, Out(Pointer)] "encode a string as UTF-8 bytes" "c = array of byte a";
        Cvtac "cvtac" [In(Pointer), None, Out(Pointer)] "decode UTF-8 bytes into a string" "c = string a";
        Slicec "slicec" [In(Word), In(Word), InOut(Pointer)] "cut a string down to a slice" "c = c[a:b]";
    }
    Branch "A way that the processor did not predict costs as much as ten simple opcodes." {
        Beqb "beqb" [In(Byte), In(Byte), Label] "branch if equal, comparing bytes" "if(a == b)";
        Bneb "bneb" [In(Byte), In(Byte), Label] "branch if not equal, comparing bytes" "if(a != b)";
        Bltb "bltb" [In(Byte), In(Byte), Label] "branch if less, comparing bytes" "if(a < b)";
        Bleb "bleb" [In(Byte), In(Byte), Label] "branch if less or equal, comparing bytes" "if(a <= b)";
        Bgtb "bgtb" [In(Byte), In(Byte), Label] "branch if greater, comparing bytes" "if(a > b)";
        Bgeb "bgeb" [In(Byte), In(Byte), Label] "branch if greater or equal, comparing bytes" "if(a >= b)";
        Beqw "beqw" [WordOrPointer, WordOrPointer, Label] "branch if equal, comparing ints or pointers" "if(a == b)";
        Bnew "bnew" [WordOrPointer, WordOrPointer, Label] "branch if not equal, comparing ints or pointers" "if(a != b)";
        Bltw "bltw" [In(Word), In(Word), Label] "branch if less, comparing ints" "if(a < b)";
        Blew "blew" [In(Word), In(Word), Label] "branch if less or equal, comparing ints" "if(a <= b)";
        Bgtw "bgtw" [In(Word), In(Word), Label] "branch if greater, comparing ints" "if(a > b)";
        Bgew "bgew" [In(Word), In(Word), Label] "branch if greater or equal, comparing ints" "if(a >= b)";
        Beql "beql" [In(Big), In(Big), Label] "branch if equal, comparing bigs" "if(a == b)";
        Bnel "bnel" [In(Big), In(Big), Label] "branch if not equal, comparing bigs" "if(a != b)";
        Bltl "bltl" [In(Big), In(Big), Label] "branch if less, comparing bigs" "if(a < b)";
        Blel "blel" [In(Big), In(Big), Label] "branch if less or equal, comparing bigs" "if(a <= b)";
        Bgtl "bgtl" [In(Big), In(Big), Label] "branch if greater, comparing bigs" "if(a > b)";
        Bgel "bgel" [In(Big), In(Big), Label] "branch if greater or equal, comparing bigs" "if(a >= b)";
        Beqf "beqf" [In(Real), In(Real), Label] "branch if equal, comparing reals" "if(a == b)";
        Bnef "bnef" [In(Real), In(Real), Label] "branch if not equal, comparing reals" "if(a != b)";
        Bltf "bltf" [In(Real), In(Real), Label] "branch if less, comparing reals" "if(a < b)";
        Blef "blef" [In(Real), In(Real), Label] "branch if less or equal, comparing reals" "if(a <= b)";
        Bgtf "bgtf" [In(Real), In(Real), Label] "branch if greater, comparing reals" "if(a > b)";
        Bgef "bgef" [In(Real), In(Real), Label] "branch if greater or equal, comparing reals" "if(a >= b)";
        Jmp "jmp" [None, None, Label] "jump" "for(;;)";
        Case "case" [In(Word), Case, None] "jump to the arm that matches an int" "case a {";
        Casel "casel" [In(Big), Case, None] "jump to the arm that matches a big" "case a {";
    }
    Branch "It compares character by character until the strings differ." {
        Beqc "beqc" [In(Pointer), In(Pointer), Label] "branch if equal, comparing strings" "if(a == b)";
        Bnec "bnec" [In(Pointer), In(Pointer), Label] "branch if not equal, comparing strings" "if(a != b)";
        Bltc "bltc" [In(Pointer), In(Pointer), Label] "branch if less, comparing strings" "if(a < b)";
        Blec "blec" [In(Pointer), In(Pointer), Label] "branch if less or equal, comparing strings" "if(a <= b)";
        Bgtc "bgtc" [In(Pointer), In(Pointer), Label] "branch if greater, comparing strings" "if(a > b)";
        Bgec "bgec" [In(Pointer), In(Pointer), Label] "branch if greater or equal, comparing strings" "if(a >= b)";
        Casec "casec" [In(Pointer), Case, None] "jump to the arm that matches a string" "case a {";
    }
    Index "A bounds check. A cache miss shows in the opcode that then uses the element." {
        Indb "indb" [In(Pointer), In(Word), Out(Borrow)] "find an element in an array of bytes" "a[b]";
        Indw "indw" [In(Pointer), In(Word), Out(Borrow)] "find an element in an array of ints" "a[b]";
        Indl "indl" [In(Pointer), In(Word), Out(Borrow)] "find an element in an array of bigs or pointers" "a[b]";
        Indf "indf" [In(Pointer), In(Word), Out(Borrow)] "find an element in an array of reals" "a[b]";
        Indx "indx" [In(Pointer), In(Word), Out(Borrow)] "find an element in an array of tuples or adts" "a[b]";
    }
    Index "Almost nothing: arrays and strings know their length." {
        Lena "lena" [In(Pointer), None, Out(Word)] "get an array's length" "c = len a";
        Lenc "lenc" [In(Pointer), None, Out(Word)] "get a string's length" "c = len a";
        Indc "indc" [In(Pointer), In(Word), Out(Word)] "get one character of a string" "c = a[b]";
    }
    Move "It copies every element." {
        Slicela "slicela" [In(Pointer), In(Word), In(Pointer)] "copy one array into another" "c[b:] = a";
    }
    Allocation "It copies the whole string, unless nothing else refers to it and it has room to grow." {
        Addc "addc" [In(Pointer), In(Pointer), Out(Pointer)] "join two strings" "c = a + b";
        Insc "insc" [In(Word), In(Word), InOut(Pointer)] "set or append one character of a string" "c[b] = a";
    }
    List "Following a pointer can miss the cache, and the value that it overwrites may be freed." {
        Headb "headb" [In(Pointer), None, Out(Byte)] "get the byte at the head of a list" "c = hd a";
        Headw "headw" [In(Pointer), None, Out(Word)] "get the int at the head of a list" "c = hd a";
        Headl "headl" [In(Pointer), None, Out(Big)] "get the big at the head of a list" "c = hd a";
        Headf "headf" [In(Pointer), None, Out(Real)] "get the real at the head of a list" "c = hd a";
        Headp "headp" [In(Pointer), None, Out(Pointer)] "get the pointer at the head of a list" "c = hd a";
        Headm "headm" [In(Pointer), Type, OutBlock] "get a tuple or adt that holds no pointers from the head of a list" "c = hd a";
        Headmp "headmp" [In(Pointer), Type, OutBlock] "get a tuple or adt that holds pointers from the head of a list" "c = hd a";
        Tail "tail" [In(Pointer), None, Out(Pointer)] "get the rest of a list" "c = tl a";
    }
    List "It walks the whole list, every time." {
        Lenl "lenl" [In(Pointer), None, Out(Word)] "count a list's elements" "c = len a";
    }
    Allocation "It takes memory from the heap and clears it; some later opcode pays to free it." {
        Consb "consb" [In(Byte), None, InOut(Pointer)] "put a byte at the front of a list" "c = a :: c";
        Consw "consw" [In(Word), None, InOut(Pointer)] "put an int at the front of a list" "c = a :: c";
        Consl "consl" [In(Big), None, InOut(Pointer)] "put a big at the front of a list" "c = a :: c";
        Consf "consf" [In(Real), None, InOut(Pointer)] "put a real at the front of a list" "c = a :: c";
        Consp "consp" [In(Pointer), None, InOut(Pointer)] "put a pointer at the front of a list" "c = a :: c";
        Consm "consm" [InBlock, Type, InOut(Pointer)] "put a tuple or adt that holds no pointers at the front of a list" "c = a :: c";
        Consmp "consmp" [InBlock, Type, InOut(Pointer)] "put a tuple or adt that holds pointers at the front of a list" "c = a :: c";
        New "new" [None, Type, Out(Pointer)] "make a record" "c = ref Adt";
        Newa "newa" [In(Word), Type, Out(Pointer)] "make an array" "c = array[a] of b";
        Slicea "slicea" [In(Word), In(Word), InOut(Pointer)] "make an array that shares part of another" "c = c[a:b]";
        Newcb "newcb" [In(Word), Type, Out(Pointer)] "make a channel of bytes" "c = chan[a] of b";
        Newcw "newcw" [In(Word), Type, Out(Pointer)] "make a channel of ints" "c = chan[a] of b";
        Newcl "newcl" [In(Word), Type, Out(Pointer)] "make a channel of bigs" "c = chan[a] of b";
        Newcf "newcf" [In(Word), Type, Out(Pointer)] "make a channel of reals" "c = chan[a] of b";
        Newcp "newcp" [In(Word), Type, Out(Pointer)] "make a channel of pointers" "c = chan[a] of b";
        Newcm "newcm" [In(Word), Type, Out(Pointer)] "make a channel of tuples or adts without pointers" "c = chan[a] of b";
        Newcmp "newcmp" [In(Word), Type, Out(Pointer)] "make a channel of tuples or adts with pointers" "c = chan[a] of b";
        Movpc "movpc" [InOrNone, FunctionOrCall, Out(Pointer)] "make a reference to a function" "c = function";
    }
    Call "Little alone, but every call pays for its frame, its arguments, its result, the jump and the return." {
        Frame "frame" [None, Function, None] "open a frame for the arguments of a call" "f(...)";
        Mframe "mframe" [In(Pointer), Call, None] "open a frame for a call into a module or through a reference" "m->f(...)";
        Lea "lea" [Place, None, None] "tell the open frame where its result goes" "x = f(...)";
        Call "call" [None, Function, None] "call a function of this module" "f(...)";
    }
    Call "It looks the function up and switches modules. A built-in function does all its work within this opcode." {
        Mcall "mcall" [In(Pointer), Call, None] "call into a module or through a reference" "m->f(...)";
    }
    Call "It drops the frame's pointers, and so frees whatever only they held." {
        Ret "ret" [None, None, None] "return to the caller" "return";
    }
    Call "It searches the callers for a handler, and frees the frames on the way." {
        Raise "raise" [In(Pointer), TypeOrNone, None] "raise an exception" "raise a";
    }
    Call "It links the module's functions and makes a fresh copy of its data." {
        Load "load" [In(Pointer), Interface, Out(Pointer)] "load a module" "c = load M a";
    }
    Thread "It makes or frees a thread's stack." {
        Spawn "spawn" [None, Function, None] "start a thread in a function of this module" "spawn f(...)";
        Mspawn "mspawn" [In(Pointer), Call, None] "start a thread in a module or through a reference" "spawn m->f(...)";
        Exit "exit" [None, None, None] "end this thread" "exit";
    }
    Thread "With no partner and no room in a buffer the thread must wait, and the scheduler runs another." {
        Send "send" [InBlock, Type, In(Pointer)] "send on a channel" "c <-= a";
        Recv "recv" [In(Pointer), Type, OutBlock] "receive from a channel" "c = <-a";
        Alt "alt" [None, Alt, Out(Word)] "wait until one of several channels is ready" "alt {";
        Nbalt "nbalt" [None, Alt, Out(Word)] "use one of several channels if any is ready" "alt { * =>";
    }
}
