//! A lane for each key: its records along time, and under them the windows that they fill.

use tideline_model::{Lane, Millis, Phase, ProgressLine, RecordMark, Selection, Setting, View, WindowBar};

use crate::glyph::{self, Glyph, Mark};
use crate::pen::{CENTRE, MARGIN, Pen, RIGHT};
use crate::{Colour, Edge, Font, Frame, Picture, Plane, Rect, Scale, Subject, axis, progress, words};

/// The distance between rows of windows: where there is room, where a label still fits, and at the least.
const ROOMY: f32 = 24.0;
const LEGIBLE: f32 = 17.0;
const TIGHT: f32 = 4.0;
const LANE_PADDING: f32 = 6.0;
/// The band under the lanes where stream time or the watermark is named.
const FOOTER: f32 = 28.0;

pub fn draw(view: &View, frame: Frame) -> Picture {
    titled(words::WINDOWS, glyph::record_legend(view), view, frame)
}

/// The chart as one of several that are compared.
pub fn side(name: &str, view: &View, frame: Frame) -> Picture {
    titled(name, Vec::new(), view, frame)
}

fn titled(title: &str, mut legend: Vec<(Glyph, &str)>, view: &View, frame: Frame) -> Picture {
    let mut pen = Pen::new(frame);
    legend.extend(view.wait.filter(|&(_, length)| length > 0).map(|(wait, _)| (Glyph::Hatch, wait.word())));
    let top = glyph::heading(&mut pen, title, words::time_axis(view.domain), &legend) + 20.0;
    let (left, right) = axis::plot_edges(&pen, view);
    let time = Scale::new(view.time, left, right);
    let bands = Bands::new(view, time, top, frame.height - FOOTER);
    let plot = Rect::between((left, top), (right, bands.lanes.last().map_or(top, |band| band.area.bottom)));

    axis::time_across(&mut pen, time, view.notation, plot, Some(top - 10.0));
    axis::window_bounds(&mut pen, view, time, plot);
    let bars: Vec<Bar> = bands.lanes.iter().flat_map(|band| band.bars(&pen, time, bands.pitch)).collect();
    bands.lanes.iter().for_each(|band| band.name(&mut pen, plot));
    bars.iter().for_each(|bar| bar.draw(&mut pen, view, time));
    for (index, line) in view.progress.iter().enumerate().filter(|(_, line)| line.bold) {
        let follows = |band: &&Band| band.lane.windows.iter().all(|bar| bar.progress as usize == index);
        let stretches = bands.lanes.iter().filter(follows).map(|band| band.area);
        tide(&mut pen, view, line, time, stretches, plot);
    }
    let marks = bands.lanes.iter().flat_map(|band| band.marks(&pen, view, time, bands.radius)).collect();
    glyph::draw_marks(&mut pen, view, marks, bands.radius, plot);
    bars.iter().for_each(|bar| bar.label(&mut pen, view, time));

    let lanes = bands.lanes.iter().map(|band| band.area).collect();
    pen.finish(plot.bottom + FOOTER, Plane { time: Some(time), arrival: None, lanes })
}

/// How the lanes share the height.
struct Bands<'a> {
    lanes: Vec<Band<'a>>,
    radius: f32,
    pitch: f32,
}

struct Band<'a> {
    lane: &'a Lane,
    area: Rect,
    /// Each record with its level in a pile.
    records: Vec<(&'a RecordMark, u8)>,
    /// Where the records end and the windows begin.
    shelf: f32,
}

impl<'a> Bands<'a> {
    fn new(view: &'a View, time: Scale, top: f32, bottom: f32) -> Self {
        let mut records = vec![Vec::new(); view.lanes.len()];
        view.records.iter().for_each(|record| records[record.lane as usize].push(record));
        let radius =
            glyph::radius_for(records.iter().map(Vec::len).max().unwrap_or(0), time.end - time.start);
        let piled: Vec<_> = records.iter().map(|lane| pile(view, lane, time, radius)).collect();
        let strip = |records: &[(&RecordMark, u8)]| {
            20.0 + f32::from(records.iter().map(|&(_, level)| level).max().unwrap_or(0))
                * level_height(radius)
        };
        let fixed: f32 = piled.iter().map(|records| strip(records) + 2.0 * LANE_PADDING).sum();
        let rows = view.lanes.iter().map(|lane| lane.rows).sum::<u32>().max(1) as f32;
        let deepest = view.lanes.iter().map(|lane| lane.rows).max().unwrap_or(0);
        let pitch =
            ((bottom - top - fixed) / rows).clamp(if deepest > 8 { TIGHT } else { LEGIBLE }, ROOMY).floor();
        let mut y = top;
        let lanes = view.lanes.iter().zip(piled).map(|(lane, records)| {
            let shelf = (y + LANE_PADDING + strip(&records)).round();
            let area =
                Rect::between((time.start, y), (time.end, shelf + lane.rows as f32 * pitch + LANE_PADDING));
            y = area.bottom;
            Band { lane, area, records, shelf }
        });
        Self { lanes: lanes.collect(), radius, pitch }
    }
}

fn level_height(radius: f32) -> f32 {
    2.0 * radius + 2.0
}

/// Lifts each record above those that it would cover. The top level takes whatever is left.
fn pile<'a>(view: &View, records: &[&'a RecordMark], time: Scale, radius: f32) -> Vec<(&'a RecordMark, u8)> {
    let mut levels: [Vec<f32>; 2] = Default::default();
    let level_of = |record: &&'a RecordMark| {
        let x = time.at(glyph::time_of(view, record));
        let free = levels.iter().position(|level| level.iter().all(|other| (other - x).abs() > 1.8 * radius));
        if let Some(level) = free {
            levels[level].push(x);
        }
        (*record, free.unwrap_or(levels.len()) as u8)
    };
    records.iter().map(level_of).collect()
}

impl<'a> Band<'a> {
    fn name(&self, pen: &mut Pen, plot: Rect) {
        let theme = pen.theme;
        pen.rule((MARGIN, self.area.top), (plot.right, self.area.top), 1.0, theme.tint(theme.muted, 0.16));
        let label =
            pen.name(&self.lane.label, Font::STRONG, theme.key(self.lane.colour), plot.left - MARGIN - 13.0);
        let area = pen.write(label, (MARGIN, self.shelf - 11.0), RIGHT);
        pen.target(area, Subject::Note(self.lane.label.clone()));
    }

    fn marks(&self, pen: &Pen, view: &View, time: Scale, radius: f32) -> Vec<Mark> {
        let mark = |&(record, level): &(&RecordMark, u8)| {
            let y = self.shelf - 11.0 - f32::from(level) * level_height(radius);
            Mark::of_record(pen, view, record, (time.at(glyph::time_of(view, record)), y))
        };
        self.records.iter().map(mark).collect()
    }

    fn bars(&self, pen: &Pen, time: Scale, pitch: f32) -> Vec<Bar<'a>> {
        let shown = |bar: &&WindowBar| {
            bar.waits_until.unwrap_or(bar.window.end) >= time.times.from && bar.window.start <= time.times.to
        };
        let mut next_in_row = vec![time.end; self.lane.rows as usize];
        let bars = self.lane.windows.iter().rev().filter(shown).filter_map(|bar| {
            let top = self.shelf + bar.row as f32 * pitch;
            let span = Rect::between(
                (time.at(bar.window.start), top),
                (time.at(bar.window.end), top + pitch - (pitch / 7.0).round()),
            );
            // Windows that touch are parted by a hair, and an instant is still seen.
            let area =
                span.grown(if span.width() > 6.0 { -0.5 } else { (4.0 - span.width()).max(0.0) / 2.0 }, 0.0);
            let limit = std::mem::replace(next_in_row.get_mut(bar.row as usize)?, area.left - 1.0);
            Some(Bar { bar, key: self.lane.key, colour: pen.theme.key(self.lane.colour), area, limit })
        });
        bars.collect()
    }
}

struct Bar<'a> {
    bar: &'a WindowBar,
    key: u32,
    colour: Colour,
    area: Rect,
    /// Where the next bar of its row begins.
    limit: f32,
}

impl Bar<'_> {
    fn draw(&self, pen: &mut Pen, view: &View, time: Scale) {
        let (theme, area, window) = (pen.theme, self.area, self.bar.window);
        let item = Selection::Window { key: self.key, window };
        if let Some(until) = self.bar.waits_until.filter(|&until| time.at(until).min(self.limit) > area.right)
        {
            let wait = Rect { left: area.right, right: time.at(until).min(self.limit), ..area };
            pen.hatch(wait, theme.tint(self.colour, if self.bar.phase == Phase::Closed { 0.3 } else { 0.5 }));
            pen.target(wait, Subject::Item(item));
        }
        if glyph::selected(view) == Some(item) {
            pen.outlined_slab(area.grown(2.0, 2.0), 6.0, theme.paper, theme.ink);
        }
        let edge = if self.bar.phase == Phase::Expired { theme.loss } else { self.colour };
        pen.outlined_slab(area, 4.0, self.fill(pen), edge);
        pen.target(area, Subject::Item(item));
        // A session's end is its last record, which no setting moves.
        let end = view.length.filter(|&(setting, _)| setting == Setting::Size).map(|_| window.end);
        for (edge, at) in [(Edge::End, end), (Edge::Wait, view.wait.and(self.bar.waits_until))] {
            if let Some(at) = at.filter(|&at| self.is_seen(at, time) && area.width() >= 24.0) {
                let grip = Rect { left: time.at(at) - 2.0, right: time.at(at) + 2.0, ..area };
                pen.target(grip, Subject::Edge(edge, item));
            }
        }
    }

    fn is_seen(&self, at: Millis, time: Scale) -> bool {
        time.holds(at) && time.at(at) <= self.limit + 2.0
    }

    fn fill(&self, pen: &Pen) -> Colour {
        match self.bar.phase {
            Phase::Closed => self.colour,
            Phase::Expired => pen.theme.paper,
            Phase::Open | Phase::InGrace => pen.theme.tint(self.colour, 0.14),
        }
    }

    /// Writes as much as fits in the bar, or else its value after it.
    fn label(&self, pen: &mut Pen, view: &View, time: Scale) {
        let (theme, area, value) = (pen.theme, self.area, self.bar.value.as_str());
        if area.height() < 14.0 {
            return;
        }
        let reached =
            view.progress.get(self.bar.progress as usize).and_then(|line| progress::reached(view, line));
        let unseen = self
            .bar
            .waits_until
            .filter(|&until| self.bar.phase == Phase::InGrace && !self.is_seen(until, time));
        let wait = unseen.zip(reached).map(|(until, reached)| words::closes_in(until - reached));
        let states = wait.iter().map(String::as_str).chain([words::phase(self.bar.phase)]);
        let bare =
            value.split(", ").map(|field| field.rsplit(" = ").next().unwrap_or(field)).collect::<Vec<_>>();
        let brief = [value.into(), bare.join(", ")];
        let texts =
            states.map(|state| if value.is_empty() { state.into() } else { format!("{value} · {state}") });
        let ink = if self.bar.phase == Phase::Closed { theme.paper } else { theme.ink };
        let (middle, inset) = (area.centre().1, (area.width() / 8.0).min(8.0));
        let mut inside = texts.chain(brief.clone()).map(|text| pen.label(&text, Font::STRONG, ink));
        if let Some(label) = inside.find(|label| label.width + 2.0 * inset.max(3.0) <= area.width()) {
            pen.place(label.on(self.fill(pen)), [((area.left + inset.max(3.0), middle), RIGHT)], area);
            return;
        }
        let after = Rect { left: area.right, right: self.limit - 2.0, ..area };
        brief.iter().any(|text| {
            let label = pen.label(text, Font::STRONG, theme.ink).on(theme.paper);
            pen.place(label, [((after.left + 5.0, middle), RIGHT)], after)
        });
    }
}

/// The line of stream time or of a watermark, through the lanes that follow it.
fn tide(
    pen: &mut Pen,
    view: &View,
    line: &ProgressLine,
    time: Scale,
    lanes: impl Iterator<Item = Rect>,
    plot: Rect,
) {
    let Some(value) = progress::reached(view, line) else { return };
    let (theme, x, y) = (pen.theme, time.at(value), plot.bottom + 13.0);
    if time.holds(value) {
        pen.rule((x, plot.top), (x, plot.bottom), 1.0, theme.tint(theme.tide, 0.35));
        lanes.for_each(|lane| pen.rule((x, lane.top), (x, lane.bottom), 2.0, theme.tide));
    }
    let text = words::reached(&line.label, value, view.notation);
    let text = match value {
        _ if value < time.times.from => format!("← {text}"),
        _ if value > time.times.to => format!("{text} →"),
        _ => text,
    };
    let label = pen.name(&text, Font::STRONG, theme.paper, pen.width - 2.0 * MARGIN - 16.0);
    let half = label.width / 2.0 + 8.0;
    let centres =
        [x, x + half - 6.0, x - half + 6.0].map(|x| x.min(pen.width - MARGIN - half).max(MARGIN + half));
    let mut pills = centres.into_iter().map(|x| Rect::around((x, y), 10.0).grown(half - 10.0, 0.0));
    if let Some(pill) = pills.find(|&pill| pen.is_free(pill)) {
        if time.holds(value) {
            pen.rule((x, plot.bottom), (x, y), 2.0, theme.tide);
        }
        pen.slab(pill, 5.0, theme.tide);
        pen.write(label, pill.centre(), CENTRE);
        pen.claim(pill);
        pen.define(pill, &line.label);
    }
}
