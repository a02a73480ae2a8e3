//! The geometry of a sliding window.

/// How a window moves along one axis.
#[derive(Clone, Copy)]
pub struct Axis {
    pub length: usize,
    pub size: usize,
    pub stride: usize,
    pub padding: usize,
    pub dilation: usize,
}

impl Axis {
    /// 0 if the window does not fit.
    pub fn positions(&self) -> usize {
        (self.length + 2 * self.padding)
            .checked_sub(self.dilation * (self.size - 1) + 1)
            .map_or(0, |room| room / self.stride + 1)
    }

    /// Each tap of the window at `position` that is not padding, with its index in the input.
    fn taps(self, position: usize) -> impl Iterator<Item = (usize, usize)> {
        (0..self.size).filter_map(move |tap| {
            let index = (position * self.stride + tap * self.dilation).checked_sub(self.padding)?;
            (index < self.length).then_some((tap, index))
        })
    }
}

/// One axis for a line, and two for an image.
pub struct Window(pub Vec<Axis>);

impl Window {
    pub fn each(&self, setting: fn(&Axis) -> usize) -> Vec<usize> {
        self.0.iter().map(setting).collect()
    }

    pub fn area(&self, length: fn(&Axis) -> usize) -> usize {
        self.0.iter().map(length).product()
    }

    pub fn shape(&self, outer: usize, channels: usize, length: fn(&Axis) -> usize) -> Vec<usize> {
        [vec![outer, channels], self.each(length)].concat()
    }

    /// For each position in row-major order: the numbers of its taps, and of their elements in one channel.
    pub fn taps(&self) -> Vec<Vec<(usize, usize)>> {
        self.0.iter().fold(vec![vec![(0, 0)]], |outer, &axis| {
            let extend = |taps: &[(usize, usize)], position| {
                let row = |&(tap_row, row): &(usize, usize)| {
                    (axis.taps(position))
                        .map(move |(tap, column)| (tap_row * axis.size + tap, row * axis.length + column))
                };
                taps.iter().flat_map(row).collect()
            };
            outer
                .iter()
                .flat_map(|taps| (0..axis.positions()).map(move |position| extend(taps, position)))
                .collect()
        })
    }
}
