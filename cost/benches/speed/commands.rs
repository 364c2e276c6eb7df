//! Inferno's own commands, run from their source by `cost` and from their `.dis` by Inferno's JIT.

use crate::common::cost;
use crate::{best, geometric_mean, heading, row, sources};
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

/// A command, its arguments, its standard input, and the file in which it leaves its result.
struct Job(&'static str, &'static [&'static str], &'static str, &'static str);

const STDOUT: &str = "out";
const NOTHING: &str = "empty";

/// The fused sequences were chosen from these programs' counts.
const TUNED: &[Job] = &[
    Job("calc", &[], "sums", STDOUT),
    Job("freq", &[], "large", STDOUT),
    Job("grep", &["in.*t[0-9]"], "medium", STDOUT),
    Job("gzip", &[], "medium", STDOUT),
    Job("m4", &[], "macros", STDOUT),
    Job("sed", &["s/[a-c]+/x/g"], "medium", STDOUT),
    Job("sort", &[], "medium", STDOUT),
    Job("tr", &["a-z", "A-Z"], "large", STDOUT),
    Job("wc", &[], "large", STDOUT),
    Job("xd", &[], "medium", STDOUT),
    Job("yacc", &["-o", "y.b", "/appl/cmd/limbo/limbo.y"], NOTHING, "y.b"),
];

/// And not from these. Commands such as `comm` and `strings` are left out: they write in small
/// pieces, so under Inferno they time its system calls and not its JIT.
const HELD_OUT: &[Job] = &[
    Job("cmp", &["large", "large"], NOTHING, STDOUT),
    Job("diff", &["small", "edited"], NOTHING, STDOUT),
    Job("fmt", &[], "medium", STDOUT),
    Job("gunzip", &[], "packed", STDOUT),
    Job("limbo", &["-I", "/module", "-o", "e.dis", LARGE_PROGRAM], NOTHING, "e.dis"),
    Job("math/pi", &["4000"], NOTHING, STDOUT),
    Job("sum", &["large"], NOTHING, STDOUT),
    Job("tsort", &[], "pairs", STDOUT),
    Job("uniq", &[], "large", STDOUT),
];

const LARGE_PROGRAM: &str = "/appl/lib/ecmascript/ecmascript.b";

/// A folder within Inferno's tree, since its emulator sees nothing else.
struct Workshop<'a> {
    root: &'a Path,
    emulator: &'a Path,
    folder: tempfile::TempDir,
}

pub fn run(root: &Path, emulator: &Path, names: &[String]) {
    let folder = tempfile::tempdir_in(root).expect("Inferno's tree can be written");
    let workshop = Workshop { root, emulator, folder };
    workshop.write_inputs();
    // The emulator's start is taken out of its times. `cost`'s, with compiling, is left in.
    let start = best(&[Some(&|| workshop.jit(&Job("echo", &[], NOTHING, STDOUT)))])[0];
    for (title, jobs) in [("tuned on", TUNED), ("held out", HELD_OUT)] {
        heading(title, &["cost, ms", "JIT, ms", "cost/JIT"]);
        let chosen = jobs.iter().filter(|job| names.is_empty() || names.iter().any(|n| n == job.0));
        let ratio = |job: &Job| {
            let result = workshop.result(job, workshop.cost(job));
            assert!(result == workshop.result(job, workshop.jit(job)), "{} differs", job.0);
            let times = best(&[Some(&|| workshop.cost(job)), Some(&|| workshop.jit(job))]);
            let (ours, theirs) = (times[0]?, times[1]? - start?);
            row(job.0, [ours, theirs, ours / theirs].map(Some));
            Some(ours / theirs)
        };
        row("geometric mean", [None, None, geometric_mean(chosen.map(ratio))]);
    }
}

impl Workshop<'_> {
    /// The inputs are cut from the tree's own sources.
    fn write_inputs(&self) {
        let write =
            |name: &str, text: &str| fs::write(self.path(name), text).expect("it is written");
        let mut files = Vec::new();
        sources(&self.root.join("appl"), &mut files);
        files.sort();
        let text: String = files.iter().flat_map(fs::read_to_string).collect();
        let text = text.replace(|c: char| !c.is_ascii() || c == '\0', "");
        let first = |bytes: usize| &text[..=text[..bytes].rfind('\n').expect("it has lines")];
        let (small, medium) = (first(600 << 10), first(2 << 20));
        write(NOTHING, "");
        write("small", small);
        write("medium", medium);
        write("large", first(8 << 20));
        let kept = small.split_inclusive('\n').enumerate().filter(|(place, _)| place % 97 != 0);
        write("edited", &kept.map(|(_, line)| line).collect::<String>());
        let words = medium.replace(|c: char| !c.is_alphanumeric() && c != '\n', " ");
        write("macros", &format!("define(`if',`IF($1)')define(`int',`integer')\n{words}"));
        write("sums", "s=0\nfor(i=0;i<150000;i++) s+=i*i%7+sqrt(i)\nprint s\n");
        let pair = |n| format!("n{n} n{}\n", n + 1 + n * 7 % 50);
        write("pairs", &(0..3000).map(pair).collect::<String>());
        let pack = Job("gzip", &[], "large", STDOUT);
        fs::write(self.path("packed"), self.result(&pack, self.cost(&pack)))
            .expect("it is written");
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.folder.path().join(name)
    }

    fn result(&self, job: &Job, mut command: Command) -> Vec<u8> {
        // The emulator kills itself as it ends, so a status says nothing. An empty result does.
        command.status().expect("the command starts");
        let result = fs::read(self.path(job.3)).expect("the command left its result");
        fs::remove_file(self.path(job.3)).expect("the result can be removed");
        assert!(!result.is_empty() || job.0 == "cmp", "{} gave nothing", job.0);
        result
    }

    fn cost(&self, Job(name, arguments, input, _): &Job) -> Command {
        let mut command = cost();
        command.current_dir(self.folder.path()).arg("run").arg("--root").arg(self.root);
        command.arg(name).args(*arguments);
        command.stdin(File::open(self.path(input)).expect("the input was written"));
        command.stdout(File::create(self.path(STDOUT)).expect("the folder can be written"));
        command
    }

    fn jit(&self, Job(name, arguments, input, _): &Job) -> Command {
        let folder = self.folder.path().file_name().unwrap_or_default().display();
        let arguments: String = arguments.iter().map(|word| format!(" '{word}'")).collect();
        let script = format!("cd /{folder}; /dis/{name}.dis{arguments} <{input} >{STDOUT}");
        crate::emulator(self.emulator, self.root, crate::JIT, &script)
    }
}
