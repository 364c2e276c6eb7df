use clap::ValueEnum;
use cost::profile::{CallTree, Ending, FileError, Mode, Node, NodeKind, Profile, Totals};
use cost::report::{ReportError, ReportOptions, Sort, View, render};
use cost::view::format::{clip, clip_start, time, width};

use crate::{every_report, fixture, text, view};

fn all_views(profile: &Profile) -> String {
    View::value_variants().iter().map(|&name| text(profile, &view(name))).collect()
}

#[test]
fn timed_views() {
    insta::assert_snapshot!(all_views(&fixture::timed()));
}

#[test]
fn counted_views() {
    insta::assert_snapshot!(all_views(&fixture::counted()));
}

#[test]
fn times_change_unit_where_rounding_does() {
    let cases = [
        (0.004, "0 ns"),
        (0.74, "0.74 ns"),
        (99.994, "99.99 ns"),
        (99.996, "100 ns"),
        (313.0, "313 ns"),
        (999.6, "1.00 us"),
        (2270.0, "2.27 us"),
        (999_996.0, "1.00 ms"),
        (999_996_000.0, "1.00 s"),
        (1.5e12, "1500.00 s"),
    ];
    for (ns, shown) in cases {
        assert_eq!(time(ns), shown);
    }
}

#[test]
fn a_row_is_laid_out_as_in_the_paper_and_widens_for_the_whole_file() {
    let mut profile = fixture::empty("\tif(n < 0)\n\tx();");
    fixture::add_function(&mut profile, 0, 1, "f", &[(1, "blew", 2000, 2270.0)]);
    let row = &mut profile.instructions[0];
    (row.min_ns, row.max_ns, row.stddev_ns) = (Some(1760.0), Some(3430.0), Some(313.0));
    let paper =
        "\n-- src/demo.b\n\tif(n < 0)\n- blew   2000   2.27 us   1.76 us   3.43 us    313 ns\n";
    assert!(text(&profile, &view(View::Listing)).starts_with(paper));

    fixture::add_function(&mut profile, 0, 2, "g", &[(2, "slicela", 123_456, 1.0)]);
    assert!(text(&profile, &view(View::Listing)).contains("\n- blew      2000   2.27 us"));
}

#[test]
fn what_ran_but_was_never_timed_says_so() {
    let mut profile = Profile { mode: Mode::Sample, ..fixture::timed() };
    fixture::forget_times(&mut profile.instructions[0]);
    let listing = text(&profile, &view(View::Listing));
    assert!(listing.contains("- spawn     1 ran but was never timed\n"), "{listing}");
    assert!(text(&profile, &view(View::Lines)).contains("not timed"));
}

#[test]
fn files_are_found_by_their_last_components() {
    let mut profile = fixture::timed();
    for name in ["lib.b", "./lib/lib.b", "/home/me/lib/lib.b", "lib", "lib.dis"] {
        assert_eq!(profile.find_file(name), Ok(1), "{name}");
    }
    let absent = profile.find_file("ib.b").unwrap_err().to_string();
    assert_eq!(absent, "ib.b took no part in the run; these files did: src/demo.b, lib/lib.b");
    profile.files[0].path = "src/lib.b".into();
    assert!(matches!(profile.find_file("lib.b"), Err(FileError::Ambiguous { .. })));
}

/// A failed run whose names and source are long, wide and full of control characters.
fn awkward() -> Profile {
    let mut profile = fixture::timed();
    let junk = "世界e\u{301}❤\u{fe0f}\x1b[31m\u{9b}\r\u{202e}".repeat(30);
    profile.files[0].text = profile.files[0].text.replace(';', &junk);
    profile.files[0].path = format!("{junk}.b");
    profile.functions[1].name.clone_from(&junk);
    profile.ending = Ending::Failed(format!("two\nlines {junk}"));
    profile.command.push(junk);
    profile
}

#[test]
fn nothing_overflows_or_steers_the_terminal() {
    for (&name, columns) in View::value_variants().iter().flat_map(|v| [(v, 60), (v, 80), (v, 133)])
    {
        for profile in [fixture::timed(), awkward()] {
            let shown = text(&profile, &ReportOptions { width: Some(columns), ..view(name) });
            assert!(!shown.contains(['\x1b', '\r', '\u{9b}', '\u{202e}']), "{shown}");
            let fits = shown.lines().all(|line| width(line) <= columns);
            assert!(fits || name == View::Listing, "{shown}");
        }
    }
}

#[test]
fn clipping_goes_by_columns() {
    assert_eq!(clip("世界世界", 6), "世界…");
    assert_eq!(clip("a\tb\x1b", 9), "a b␛");
    assert_eq!(clip_start("long/path.b:12", 8), "…th.b:12");
}

#[test]
fn the_summary_is_one_screen_and_ends_with_advice() {
    for profile in [fixture::timed(), fixture::counted(), fixture::chain(100), awkward()] {
        let summary = text(&profile, &ReportOptions::default());
        assert!(summary.lines().count() <= 24, "{summary}");
        assert!(summary.lines().all(|line| width(line) <= 80), "{summary}");
        assert!(summary.lines().rev().take(4).any(|line| line.starts_with("Look first at")));
    }
}

#[test]
fn every_view_says_how_a_run_ended() {
    let profile = Profile { ending: Ending::Interrupted("SIGINT".into()), ..fixture::timed() };
    for &name in View::value_variants() {
        assert!(text(&profile, &view(name)).contains("interrupted by SIGINT"), "{name:?}");
    }
}

#[test]
fn colour_changes_nothing_else() {
    for &name in View::value_variants() {
        let coloured = text(&fixture::timed(), &ReportOptions { colour: true, ..view(name) });
        assert!(coloured.contains('\x1b'));
        let stripped = anstream::adapter::strip_str(&coloured).to_string();
        assert_eq!(stripped, text(&fixture::timed(), &view(name)));
    }
}

#[test]
fn top_and_sort_choose_the_rows() {
    let options = ReportOptions { top: Some(1), sort: Some(Sort::Count), ..view(View::Lines) };
    let shown = text(&fixture::timed(), &options);
    assert_eq!(shown.matches(".b:").count(), 1);
    assert!(shown.contains("demo.b:14") && shown.contains("… and 12 more"), "{shown}");
}

#[test]
fn a_thread_can_be_chosen_where_threads_are_known() {
    let thread = |id, name| ReportOptions { thread: Some(id), ..view(name) };
    let shown = text(&fixture::timed(), &thread(2, View::Functions));
    assert!(shown.contains("93.0%") && shown.contains("nap") && !shown.contains("fib"));

    let refusal = |options| render(&fixture::timed(), &options, &mut Vec::new()).unwrap_err();
    assert!(refusal(thread(7, View::Callgraph)).to_string().ends_with("its threads are 1, 2"));
    assert!(matches!(refusal(thread(2, View::Lines)), ReportError::NotByThread));
}

#[test]
fn mutual_recursion_counts_once() {
    let mut profile = fixture::empty("even() { odd(); }\nodd() { even(); }\n");
    fixture::add_function(&mut profile, 0, 1, "even", &[(1, "*call", 50, 1.0)]);
    fixture::add_function(&mut profile, 0, 2, "odd", &[(2, "*call", 50, 1.0)]);
    let node = |parent, function: usize, kind, steps| {
        let site = Option::map(parent, |_| 1 - function);
        Node { parent, function, site, kind, calls: steps, steps, ..Node::default() }
    };
    profile.tree = vec![
        node(None, 0, NodeKind::Plain, 1),
        node(Some(0), 1, NodeKind::Plain, 1),
        node(Some(1), 0, NodeKind::Recursive, 49),
        node(Some(1), 1, NodeKind::Recursive, 49),
    ];
    let tree = CallTree::new(&Totals::new(&profile), None);
    assert_eq!(tree.functions.iter().map(|f| f.total.steps).collect::<Vec<_>>(), [100, 99]);
    assert_eq!(tree.lines[0].unwrap().steps, 100);
    assert!(tree.lines[1].unwrap().steps <= 99);
}

#[test]
fn folding_is_stated() {
    let mut profile = fixture::timed();
    profile.tree[4] = Node { parent: None, site: None, kind: NodeKind::Folded, ..profile.tree[4] };
    assert!(text(&profile, &view(View::Callgraph)).contains("52.9% is folded"));
}

#[test]
fn every_report_takes_an_empty_run_and_a_deep_one() {
    for profile in [Profile::default(), fixture::empty(""), fixture::chain(3000)] {
        for options in every_report() {
            render(&profile, &options, &mut std::io::sink()).unwrap();
        }
    }
    let profile = fixture::chain(100_000);
    assert_eq!(CallTree::new(&Totals::new(&profile), None).functions[0].total.steps, 200_000);
}

#[test]
fn the_vm_table_stands_alone() {
    let table = cost::view::vm_table(&fixture::timed());
    assert!(table.contains("built-in Sys.print"));
    assert!(text(&fixture::timed(), &view(View::Vm)).contains(&table));
}

#[test]
fn a_busy_host_does_not_hide_the_programs_own_outliers() {
    let mut profile = fixture::timed();
    profile.outliers.splice(..0, vec![profile.outliers[0].clone(); 30]);
    let shown = text(&profile, &view(View::Outliers));
    assert!(shown.contains("built-in Sys.print") && shown.contains("… and 21 more"), "{shown}");
}
