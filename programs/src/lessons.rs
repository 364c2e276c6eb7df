//! The lessons: each is a program to read and speed up, and a short guide.

/// One lesson. Its texts are paragraphs, parted by blank lines, with code between backquotes.
#[derive(Clone, Copy, Debug)]
pub struct Lesson {
    /// What the names of its files begin with.
    pub name: &'static str,
    pub title: &'static str,
    /// What the program does.
    pub read: &'static str,
    /// A question to answer before running it.
    pub predict: &'static str,
    /// The change to make.
    pub edit: &'static str,
    /// The answer, and why the change helps.
    pub explain: &'static str,
    /// All of those as one page of Markdown.
    pub guide: &'static str,
}

macro_rules! guides {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../lessons/guides/", $name, ".md")))),*]
    };
}

/// The lessons, in the order in which to take them.
pub fn lessons() -> impl Iterator<Item = Lesson> {
    let guides = guides!["length", "calls", "strings", "alloc", "channels", "clock", "dispatch"];
    guides.into_iter().map(|(name, guide)| {
        let section = |heading: &str| {
            let (_, rest) = guide.split_once(heading).expect("every guide has each heading");
            rest.split("\n## ").next().unwrap_or(rest).trim()
        };
        Lesson {
            name,
            title: section("# "),
            read: section("## Read"),
            predict: section("## Predict"),
            edit: section("## Edit"),
            explain: section("## Why"),
            guide,
        }
    })
}

impl Lesson {
    /// The program to start from.
    pub fn slow(&self) -> &'static str {
        let path = |ending| format!("lessons/{}{ending}", self.name);
        let text = crate::files::get(&path("_slow.b")).or_else(|| crate::files::get(&path(".b")));
        text.expect("every lesson has a program")
    }

    /// The same program with the change made. A lesson that changes only an option has none.
    pub fn fast(&self) -> Option<&'static str> {
        crate::files::get(&format!("lessons/{}_fast.b", self.name))
    }

    /// The name and text of each of its programs.
    pub fn programs(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        crate::files::paths().filter_map(|path| {
            let file = path.strip_prefix("lessons/").filter(|file| file.starts_with(self.name))?;
            Some((file, crate::files::get(path)?))
        })
    }
}
