//! The simple model of introductory courses: the watermark is the clock minus a lag.

use tideline_core::Admission;
use tideline_model::{Diagnostic, Emit, Setting, TimeDomain};

use super::settings::Settings;
use super::{AtEnd, ClockRule, NullKeys, Plan, Timekeeping};

pub fn plan(settings: &mut Settings) -> Result<Plan, Diagnostic> {
    let emit = settings.emit(&[Emit::Final])?;
    let mut plan = Plan {
        null_keys: NullKeys::Keep,
        at_end: AtEnd::CarryOn,
        ..settings.timeless(settings.shape(false, 0)?, emit)
    };
    // Where no window waits for the watermark, there is one only if the script asks for it.
    if !settings.is_timed() && settings.watermark.lag.is_none() {
        return Ok(plan);
    }
    if settings.domain == TimeDomain::Processing {
        return Ok(Plan { time: Timekeeping::Clock(ClockRule::EXACT), ..plan });
    }
    let lag = settings.lag();
    plan.rules.admission = Admission::NotBehind;
    Ok(Plan {
        time: Timekeeping::Clock(ClockRule { lag, ..ClockRule::EXACT }),
        routes_late: true,
        patience: Some((Setting::Lag, lag)),
        ..plan
    })
}
