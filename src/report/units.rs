//! Numbers as people read them.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Count,
    Mean,
    Tokens,
    Seconds,
    Money,
    Percent,
    Kappa,
    Reward,
    PValue,
}

impl Unit {
    pub fn show(self, value: f64) -> String {
        match self {
            Self::Count => format!("{value:.0}"),
            Self::Mean | Self::Percent => format!("{value:.1}"),
            Self::Tokens => with_commas(value),
            Self::Seconds if value < 0.9995 => format!("{:.0} ms", value * 1000.0),
            Self::Seconds if value < 600.0 => format!("{value:.1} s"),
            Self::Seconds if value < 7200.0 => format!("{:.1} min", value / 60.0),
            Self::Seconds => format!("{:.1} h", value / 3600.0),
            Self::Money if value > 0.0 && value < 0.0001 => "< $0.0001".into(),
            Self::Money if value < 1.0 => format!("${value:.4}"),
            Self::Money => format!("${value:.2}"),
            Self::Kappa => format!("{value:.2}"),
            Self::Reward => format!("{value:.3}"),
            Self::PValue if value < 0.0001 => "< 0.0001".into(),
            Self::PValue => format!("{value:.4}"),
        }
    }

    /// For programs: a bare number, in seconds where it is a time.
    pub fn plain(self, value: f64) -> String {
        match self {
            Self::Count | Self::Mean | Self::Percent | Self::Kappa | Self::Reward => self.show(value),
            Self::Tokens => format!("{value:.1}"),
            Self::Seconds => format!("{value:.3}"),
            Self::Money => format!("{value:.6}"),
            Self::PValue => format!("{value:?}"),
        }
    }
}

fn with_commas(value: f64) -> String {
    let digits = format!("{value:.0}");
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

#[cfg(test)]
mod tests {
    use super::Unit::*;

    #[test]
    fn small_and_large_values_stay_readable() {
        for (unit, value, shown) in [
            (Tokens, 999.6, "1,000"),
            (Tokens, 12_345_678.0, "12,345,678"),
            (Tokens, 0.0, "0"),
            (Seconds, 0.04, "40 ms"),
            (Seconds, 0.9999, "1.0 s"),
            (Seconds, 900.0, "15.0 min"),
            (Seconds, 9000.0, "2.5 h"),
            (Money, 0.00002, "< $0.0001"),
            (Money, 0.0123, "$0.0123"),
            (Money, 12.3, "$12.30"),
            (PValue, 1e-9, "< 0.0001"),
        ] {
            assert_eq!(unit.show(value), shown);
        }
    }
}
