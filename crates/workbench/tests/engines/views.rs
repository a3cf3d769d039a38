//! Views are drawn from a replay, which must agree with the run.

use proptest::prelude::*;
use tideline_model::{Focus, Lane, Moment, Phase, ResultKind, ResultRow, View, WindowBar};

use crate::run;
use crate::scenarios::{scenarios, seeded};

/// Each result of the last moment is on the bar of its window.
fn bars_show_the_newest_results(view: &View) {
    let newest =
        view.results.rows.iter().filter(|row| row.at == view.now.clock && row.kind != ResultKind::Tombstone);
    let shown = newest.filter_map(|row| Some((row, view.lanes.iter().find(|lane| lane.label == row.key)?)));
    let check = |(row, lane): (&ResultRow, &Lane)| {
        let values = view.fields.iter().zip(&row.values).map(|(name, value)| format!("{name} = {value}"));
        let value = values.collect::<Vec<_>>().join(", ");
        let is_it =
            |bar: &WindowBar| (row.window.is_empty() || bar.bounds == row.window) && bar.value == value;
        assert!(lane.windows.iter().any(is_it), "{row:?} is not in {lane:#?}");
    };
    shown.for_each(check);
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn stepping_passes_each_record_and_result_and_the_bars_agree_with_them(text in scenarios()) {
        let session = run(&text);
        let look = |playhead| session.view(&Focus { playhead, ..Focus::default() });
        let (mut views, mut playhead) = (vec![look(Moment::BEFORE_ALL)], session.step(0, Moment::BEFORE_ALL, true));
        while playhead > views.last().unwrap().now {
            views.push(look(playhead));
            playhead = session.step(0, playhead, true);
        }
        for pair in views.windows(2) {
            prop_assert!(pair[1].counts.read <= pair[0].counts.read + 1);
            prop_assert_eq!(session.step(0, pair[1].now, false), pair[0].now);
            prop_assert_eq!((pair[0].time, pair[0].clock), (pair[1].time, pair[1].clock));
            if pair[1].now.clock > pair[0].now.clock && !text.contains("suppress") {
                bars_show_the_newest_results(&pair[1]);
            }
        }
        let (last, query) = (views.last().unwrap(), &session.run().queries[0]);
        prop_assert_eq!((last.counts.read as usize, last.counts.emitted as usize), (query.input.len(), query.results.len()));
        prop_assert!(last.why.is_some());
    }
}

#[test]
fn a_page_of_a_large_run_shows_its_windows_whole() {
    for window in ["hopping size=6s advance=2s", "session gap=60ms", "sliding size=100ms"] {
        let session = run(&format!(
            "generate t count=20000 rate=500/s\n key 'k' || i * i % 97 % 20\n value i % 7\n delay uniform min=0s max=300ms\n\
            query q from=t\n window {window} grace=200ms\n aggregate s=sum(value)\n emit final"
        ));
        let results = &session.run().queries[0].results;
        let look = |row| session.view(&Focus { playhead: results.moment(row), ..Focus::default() });
        let rows = (0..results.len()).step_by(results.len() / 12);
        let views: Vec<_> = rows.map(look).collect();
        assert!(views.iter().all(|view| view.records.len() <= 600 && view.excerpt.is_some()));
        let closed = views
            .iter()
            .flat_map(|view| &view.lanes)
            .flat_map(|lane| lane.windows.iter().map(move |bar| (lane.key, bar)));
        let mut compared = 0;
        for (key, bar) in closed.filter(|(_, bar)| bar.phase == Phase::Closed).step_by(7) {
            let row =
                (0..results.len()).find(|&row| (results.key[row], results.window[row]) == (key, bar.window));
            assert_eq!(
                row.map(|row| format!("s = {}", results.value(row).field("s").unwrap())).as_ref(),
                Some(&bar.value)
            );
            compared += 1;
        }
        assert!(compared > 10, "{window}");
    }
}

#[test]
fn a_day_of_grace_sets_neither_the_axis_nor_the_rows() {
    let text = "send t\n 1s a\n 6s a\n 11s a\nquery q from=t\n window tumbling size=5s grace=1d\n aggregate n=count(*)";
    let view = run(text).view(&Focus::default());
    assert_eq!((view.time.from, view.time.to, view.lanes[0].rows), (0, 15_000, 1));
}
