//! Max and average pooling. The result keeps the operand's scale.

use super::window::{QuantizedWindow, image};
use super::{all_i8, check_bounds};
use crate::error::{Error, Result, require};
use crate::graph::op::{Attributes, Call, Definition, Named};
use crate::graph::{Code, RawGraph};
use crate::kernel::int8::fixed::Output;
use crate::kernel::int8::pool::{AVERAGE, MAXIMUM, Pool};
use crate::kernel::step::Kernel;
use crate::kernel::strided::{self, Axes};
use crate::ops::attributes::QuantizedPool;
use crate::{Descriptor, Node};

pub(crate) static QUANTIZED_MAX_POOL2D: Definition = Definition {
    shape,
    prepare: Some(|call| prepare(MAXIMUM, call)),
    ..Definition::new(Code::QuantizedMaxPool2d)
};
pub(crate) static QUANTIZED_AVG_POOL2D: Definition = Definition {
    shape,
    prepare: Some(|call| prepare(AVERAGE, call)),
    ..Definition::new(Code::QuantizedAvgPool2d)
};

pub(crate) fn window(pool: &QuantizedPool) -> (QuantizedWindow, [usize; 2]) {
    let (before, after) = ([pool.top, pool.left], [pool.bottom, pool.right]);
    let window =
        QuantizedWindow { stride: [pool.row_stride, pool.column_stride], dilation: [1; 2], before, after };
    (window, [pool.rows.into(), pool.columns.into()])
}

pub(crate) fn pool_attributes(
    [rows, columns]: [u16; 2],
    window: &QuantizedWindow,
    [low, high]: [i8; 2],
) -> Attributes {
    let QuantizedWindow {
        stride: [row_stride, column_stride],
        before: [top, left],
        after: [bottom, right],
        ..
    } = *window;
    QuantizedPool { rows, columns, row_stride, column_stride, top, bottom, left, right, low, high }.words()
}

fn shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let pool = QuantizedPool::of(attributes);
    all_i8(inputs).and(check_bounds(pool.low, pool.high))?;
    // This leaves no window that is all padding.
    require(
        pool.top.max(pool.bottom) < pool.rows && pool.left.max(pool.right) < pool.columns,
        Error::Argument,
    )?;
    let (window, size) = window(&pool);
    window.positions(inputs[0], size)
}

fn prepare(kernel: Kernel<Pool>, call: &Call) -> Result<()> {
    let settings = QuantizedPool::of(call.attributes);
    let ((window, size), (input, input_strides)) = (window(&settings), image(&call.first().desc));
    let ([rows, columns, _], [row_stride, column_stride, _]) = image(&call.out.desc);
    let result = Output::new(0, settings.low, settings.high);
    let (output, output_strides) = ([rows, columns], [row_stride, column_stride]);
    let pool = Pool { input, input_strides, output, output_strides, window: window.slides(size), result };
    let mut axes = Axes::new();
    strided::push_axes(&mut axes, &[call.out, call.first()], 0b111);
    call.steps.emit(kernel.with(&pool), &[call.out, call.first()], &axes)
}

impl RawGraph<'_> {
    pub fn quantized_max_pool2d(
        &mut self,
        x: Node,
        size: [u16; 2],
        window: &QuantizedWindow,
        bounds: [i8; 2],
    ) -> Node {
        self.record_pool(&QUANTIZED_MAX_POOL2D, x, size, window, bounds)
    }

    pub fn quantized_avg_pool2d(
        &mut self,
        x: Node,
        size: [u16; 2],
        window: &QuantizedWindow,
        bounds: [i8; 2],
    ) -> Node {
        self.record_pool(&QUANTIZED_AVG_POOL2D, x, size, window, bounds)
    }

    fn record_pool(
        &mut self,
        op: &'static Definition,
        x: Node,
        size: [u16; 2],
        window: &QuantizedWindow,
        bounds: [i8; 2],
    ) -> Node {
        self.record_if(
            require(window.dilation == [1; 2], Error::Argument),
            op,
            &[x],
            pool_attributes(size, window, bounds),
        )
    }
}
