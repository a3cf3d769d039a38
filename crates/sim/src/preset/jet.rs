//! Hazelcast Jet's Pipeline API.

use tideline_core::{Admission, Idleness, Millis, Rejoin, Shape, WatermarkRules};
use tideline_model::{Attached, Diagnostic, Emit, Setting, duration};

use super::settings::{Settings, take};
use super::{AtEnd, ClockRule, Plan, Splits, Timekeeping};

const IDLE_TIMEOUT: Millis = 60_000;
const LONGEST_STRIDE: Millis = 1000;

pub fn plan(settings: &mut Settings) -> Result<Plan, Diagnostic> {
    let emit = settings.emit(&[Emit::Final])?;
    let parallelism = take(&mut settings.parallelism).map_or(1, usize::from);
    let mut plan = settings.timeless(settings.shape(false, 1)?, emit);
    let rules = &mut plan.rules;
    // The watermark moves in steps that the window asks for.
    let stride = match &mut rules.shape {
        Shape::Aligned(grid) if grid.size % grid.advance != 0 => {
            let (size, advance) = (duration(grid.size), duration(grid.advance));
            let message = format!(
                "Jet needs the size to be a multiple of the advance, and {size} is not one of {advance}"
            );
            let nearest = duration(grid.overlap() * grid.advance);
            return Err(settings.refuse_window(message, format!("try `size={nearest}`")));
        }
        Shape::Aligned(grid) => {
            grid.framed = grid.size > grid.advance;
            rules.admission = Admission::AllWindowsOpen;
            if grid.advance > LONGEST_STRIDE { gcd(grid.advance, LONGEST_STRIDE) } else { grid.advance }
        }
        Shape::Session(gap) => {
            rules.admission = Admission::NotBehind;
            (rules.ends_after, rules.fires_after, rules.closes_after) = (1, 1, 1);
            (gap.tail / 100).clamp(1, 100)
        }
        Shape::Count { .. } => {
            let hint = "use `engine=flink` or `engine=wall-clock`";
            return Err(settings.refuse_window("Jet has no count windows", hint));
        }
        Shape::Unbounded | Shape::Sliding { .. } => return Ok(plan),
    };
    plan.early = take(&mut settings.early);
    plan.at_end = AtEnd::FireAll;
    if !settings.is_event_timed() {
        let idle = idle_timeout(take(&mut settings.watermark.idle));
        return Ok(Plan { time: Timekeeping::Clock(ClockRule { lag: 0, stride, idle }), ..plan });
    }

    settings.need_fixed_partitions("a watermark")?;
    let lag = settings.lag();
    let at_source = take(&mut settings.watermark.attached) != Some(Attached::AfterSource);
    // A reader without a partition is idle from the start, wherever timestamps are added.
    let partitions = usize::from(settings.source.partitions);
    let subtasks = parallelism.min(partitions);
    let splits = Splits { count: if at_source { partitions } else { subtasks }, subtasks, at_source };
    let timeout = if at_source { take(&mut settings.watermark.idle) } else { None };
    let idleness = idle_timeout(timeout).map(|timeout| Idleness { timeout, checked_every: None });
    let rules = WatermarkRules { behind: lag, stride, period: None, idleness, rejoin: Rejoin::AtOnce };
    Ok(Plan { time: Timekeeping::Records { rules, splits }, patience: Some((Setting::Lag, lag)), ..plan })
}

fn idle_timeout(setting: Option<Millis>) -> Option<Millis> {
    Some(setting.unwrap_or(IDLE_TIMEOUT)).filter(|&timeout| timeout > 0)
}

const fn gcd(a: Millis, b: Millis) -> Millis {
    if b == 0 { a } else { gcd(b, a % b) }
}
