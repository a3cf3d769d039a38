//! The root component: it owns the state, and joins the user, the editor and the worker.

mod documents;
mod replies;

use gloo_events::EventListener;
use tideline_chart::{Chart, Theme};
use tideline_model::{Change, Focus, Millis, Moment, Selection, Study};
use tideline_protocol::{Reply, Request};
use web_sys::Element;
use yew::prelude::*;

use crate::action::{Action, Pane, Send};
use crate::drafts::{self, Drafts};
use crate::editor::Editor;
use crate::engine::Engine;
use crate::host::{Host, window};
use crate::panels;
use crate::save::{self, Format};
use crate::state::{State, Status};

/// Keep in step with `web/style/layout.css`.
const PHONE: &str = "(width < 700px), (height < 480px)";
const DARK: &str = "(prefers-color-scheme: dark)";

#[derive(PartialEq, Properties)]
pub struct Props {
    pub host: Host,
}

pub enum Message {
    Act(Action),
    /// `None` if the worker died.
    Heard(Option<Reply>),
}

pub struct App {
    state: State,
    host: Host,
    send: Send,
    engine: Engine,
    editor: Editor,
    editor_parent: NodeRef,
    drafts: Drafts,
    revision: u32,
    /// The revision that last killed the worker. It gets one more try.
    fatal: Option<u32>,
    basis: Option<Basis>,
    _listeners: Vec<EventListener>,
}

/// The text that a control is changing. Every step of a drag starts from it again.
struct Basis {
    revision: u32,
    text: String,
    changed: bool,
}

impl Component for App {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let (host, send) = (context.props().host.clone(), context.link().callback(Message::Act));
        let listen = |target: &web_sys::EventTarget, event, action: Action| {
            let send = send.clone();
            EventListener::new(target, event, move |_| send.emit(action.clone()))
        };
        let media = [PHONE, DARK].into_iter().filter_map(|query| window().match_media(query).ok()?);
        let mut listeners: Vec<_> = media.map(|media| listen(&media, "change", Action::Adapt)).collect();
        listeners.push(listen(&window(), "hashchange", Action::OpenLink));
        let mut app = Self {
            state: State::new(),
            engine: Engine::connect(host.connection(), context.link().callback(Message::Heard)),
            editor: Editor::new(host.editor()),
            editor_parent: NodeRef::default(),
            drafts: Drafts::default(),
            revision: 0,
            fatal: None,
            basis: None,
            _listeners: listeners,
            host,
            send,
        };
        app.adapt();
        app.open_first();
        app
    }

    fn update(&mut self, _: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Act(action) => self.act(action),
            Message::Heard(Some(reply)) => self.hear(reply),
            Message::Heard(None) => self.revive(),
        }
    }

    fn view(&self, _: &Context<Self>) -> Html {
        panels::page(&self.state, &self.send, &self.editor_parent)
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        if let Some(parent) =
            self.editor_parent.cast::<Element>().filter(|_| self.state.status != Status::Starting)
        {
            self.editor.load_once(&parent, &self.send);
        }
    }
}

impl App {
    /// Says whether the panels must be drawn anew. What goes to the worker is drawn when its answer comes.
    fn act(&mut self, action: Action) -> bool {
        let state = &mut self.state;
        match action {
            Action::Write(text, cursor) => return self.write(text, cursor),
            Action::Change(change, continues) => self.change(change, continues),
            Action::Apply(edits) if state.current => self.editor.apply(&edits, false),
            Action::Apply(_) => {}
            Action::Undo => self.editor.travel(false),
            Action::Redo => self.editor.travel(true),
            Action::Visit(span) => {
                state.pane = Pane::Script;
                self.editor.visit(span);
            }
            Action::Assist { ticket, at, completing } => {
                self.engine.send(&Request::Assist { ticket, at, completing });
                return false;
            }

            Action::OpenExample(index) => self.open_example(index),
            Action::OpenDraft(key) => self.open_draft(&key),
            Action::OpenLink => _ = self.open_link(),
            Action::ListDrafts => state.drafts = drafts::list(),
            Action::DeleteDraft(key) => self.delete_draft(&key),
            Action::Share => self.share(),
            Action::Copied => state.copied = true,
            Action::Save(format) => self.save(format),
            Action::Dismiss => state.notice = None,

            Action::Select(selected) => return self.refocus(|focus| focus.selected = selected),
            Action::Zoom(zoom) => return self.refocus(|focus| focus.zoom = zoom),
            Action::FirstLane(lane) => return self.refocus(|focus| focus.first_lane = lane),
            Action::RowsBack(rows) => return self.refocus(|focus| focus.rows_back = rows),
            Action::Query(query) => {
                self.state.focus = Focus { query, playhead: self.state.focus.playhead, ..self.fresh_focus() };
                self.run();
            }
            Action::Study(study) => {
                (state.study, state.focus.selected, state.pane) = (study, None, Pane::Chart(Chart::Windows));
                self.run();
            }
            Action::Pane(pane) => state.pane = pane,
            Action::Table(table) => {
                state.table = table;
                self.refocus(|focus| focus.rows_back = 0);
            }
            Action::Adapt => self.adapt(),

            Action::PlayOrPause => self.play_or_pause(),
            Action::Tick => {
                return state.player.tick(state.summary.clock).is_some_and(|clock| self.seek(clock));
            }
            Action::Step { forward } => {
                state.player.pause();
                self.engine.send(&Request::Step { forward });
            }
            Action::Seek(clock) => {
                state.player.pause();
                return self.seek(clock);
            }
            Action::Speed(speed) => state.player.speed = speed,
        }
        true
    }

    fn run(&mut self) {
        self.revision += 1;
        self.state.current = false;
        self.engine.run(self.revision, &self.state);
    }

    fn change(&mut self, change: Change, continues: bool) {
        if !continues {
            // A record's span is that of the last run, which may be of an older text.
            let placed =
                self.state.current && self.state.status == Status::Ran || matches!(change, Change::Engine(_));
            self.basis = placed.then(|| Basis {
                revision: self.revision,
                text: self.state.text.clone(),
                changed: false,
            });
        }
        let Some(Basis { revision, text, .. }) = &self.basis else { return };
        self.engine.send(&Request::Change { revision: *revision, text: text.clone(), change });
        match change {
            // A record that moves may change its row, but not its line.
            Change::Move { record, .. } => self.state.focus.selected = Some(Selection::Text(record.start)),
            Change::Engine(_) => self.state.study = self.state.study.filter(|&study| study != Study::Compare),
            _ => self.state.focus.selected = None,
        }
    }

    fn fresh_focus(&self) -> Focus {
        Focus { lanes: if self.state.phone { 3 } else { 6 }, ..Focus::default() }
    }

    fn refocus(&mut self, change: impl FnOnce(&mut Focus)) -> bool {
        change(&mut self.state.focus);
        self.engine.look(self.state.focus.clone());
        false
    }

    /// Without a selection, the explanation follows the playhead.
    fn go_to(&mut self, playhead: Moment) -> bool {
        self.refocus(|focus| (focus.playhead, focus.selected, focus.rows_back) = (playhead, None, 0))
    }

    /// A playhead at the end stays there as the text grows.
    fn seek(&mut self, clock: Millis) -> bool {
        if clock < self.state.summary.clock.to {
            return self.go_to(Moment::end_of(clock));
        }
        self.state.player.pause();
        self.go_to(Moment::AFTER_ALL)
    }

    fn play_or_pause(&mut self) {
        let State { player, summary, view, .. } = &mut self.state;
        if player.is_playing() {
            return player.pause();
        }
        let from = if view.now.clock >= summary.clock.to { summary.clock.from } else { view.now.clock };
        player.play(from, self.send.clone());
    }

    fn adapt(&mut self) {
        let holds = |query| window().match_media(query).ok().flatten().is_some_and(|media| media.matches());
        self.state.phone = holds(PHONE);
        self.state.theme = if holds(DARK) { &Theme::DARK } else { &Theme::LIGHT };
        let lanes = self.fresh_focus().lanes;
        self.refocus(|focus| focus.lanes = lanes);
    }

    fn save(&self, format: Format) {
        match format {
            Format::Svg => save::svg(&self.host, &self.state),
            Format::Png => save::png(&self.host, &self.state),
            Format::Scenario => save::text(&self.host, &self.state, format, &self.state.text),
            Format::Results(printout) => self.engine.send(&Request::Print(printout)),
        }
    }
}
