//! Moves values across the canonical ABI.
//!
//! Whatever a crossing allocates, on either side, is held until [`release`]. Lifting copies out of it.
//! Lowered strings and bytes point into their owners, which must outlive the crossing. Every `at` is
//! aligned for its type and has room for it, and a `flat` starts as zeros.

use crate::Timestamp;
use std::{any::Any, cell::RefCell, ptr, slice, time::Duration};

thread_local!(static HELD: RefCell<Vec<Box<dyn Any>>> = RefCell::new(Vec::new()));

fn hold(owner: Box<dyn Any>) {
    HELD.with(|held| held.borrow_mut().push(owner));
}

/// Returns memory that is aligned for any type.
pub fn allocate(size: usize) -> *mut u8 {
    let mut block = Box::new(Vec::<u64>::with_capacity(size / 8 + 1));
    let at = block.as_mut_ptr().cast();
    hold(block);
    at
}

pub fn release() {
    HELD.with(|held| held.borrow_mut().clear());
}

#[cfg_attr(target_arch = "wasm32", no_mangle)]
#[allow(dead_code)]
unsafe extern "C" fn cabi_realloc(old: *const u8, old_size: usize, _align: usize, size: usize) -> *mut u8 {
    let at = allocate(size);
    if old_size > 0 {
        ptr::copy_nonoverlapping(old, at, old_size.min(size));
    }
    at
}

/// Takes the result of an import.
pub unsafe fn receive<T: Lift>(at: *const u8) -> T {
    let value = T::load(at);
    release();
    value
}

/// Gives the result of an export.
pub unsafe fn answer<T: Lower + 'static>(value: T) -> *mut u8 {
    let at = allocate(T::SIZE);
    value.store(at);
    hold(Box::new(value));
    at
}

pub trait Lower {
    const SIZE: usize;
    const ALIGN: usize;
    unsafe fn store(&self, at: *mut u8);
    unsafe fn lower(&self, flat: &mut [u64]);

    unsafe fn store_all(items: &[Self]) -> *const u8
    where
        Self: Sized,
    {
        let at = allocate(items.len().checked_mul(Self::SIZE).expect("the list is too long"));
        for (n, item) in items.iter().enumerate() {
            item.store(at.add(n * Self::SIZE));
        }
        at
    }
}

pub trait Lift: Lower + Sized {
    unsafe fn load(at: *const u8) -> Self;
    unsafe fn lift(flat: &[u64]) -> Self;

    unsafe fn load_all(at: *const u8, len: usize) -> Vec<Self> {
        (0..len).map(|n| Self::load(at.add(n * Self::SIZE))).collect()
    }
}

/// A number lies in memory as Rust has it, so a list of them needs no conversion.
macro_rules! number {
    ($($type:ty: $to_bits:expr, $from_bits:expr;)*) => {$(
        impl Lower for $type {
            const SIZE: usize = std::mem::size_of::<Self>();
            const ALIGN: usize = Self::SIZE;
            unsafe fn store(&self, at: *mut u8) { at.cast::<Self>().write(*self) }
            unsafe fn lower(&self, flat: &mut [u64]) { flat[0] = $to_bits(*self) as u64 }
            unsafe fn store_all(items: &[Self]) -> *const u8 { items.as_ptr().cast() }
        }
        impl Lift for $type {
            unsafe fn load(at: *const u8) -> Self { at.cast::<Self>().read() }
            unsafe fn lift(flat: &[u64]) -> Self { $from_bits(flat[0]) }
            unsafe fn load_all(at: *const u8, len: usize) -> Vec<Self> {
                if len == 0 { Vec::new() } else { slice::from_raw_parts(at.cast(), len).to_vec() }
            }
        }
    )*};
}

number! {
    bool: u32::from, |bits| bits != 0;
    u8: u32::from, |bits| bits as u8;
    u16: u32::from, |bits| bits as u16;
    u32: u32::from, |bits| bits as u32;
    u64: u64::from, |bits| bits;
    i8: |n| n as u32, |bits| bits as i8;
    i16: |n| n as u32, |bits| bits as i16;
    i32: |n| n as u32, |bits| bits as i32;
    i64: |n| n as u64, |bits| bits as i64;
    f32: f32::to_bits, |bits| f32::from_bits(bits as u32);
    f64: f64::to_bits, f64::from_bits;
}

/// A type that crosses as another one does.
macro_rules! lower_as {
    ($([$($generics:tt)*] $type:ty => $other:ty, |$value:ident| $convert:expr;)*) => {$(
        impl<$($generics)*> Lower for $type {
            const SIZE: usize = <$other>::SIZE;
            const ALIGN: usize = <$other>::ALIGN;
            unsafe fn store(&self, at: *mut u8) { let $value = self; <$other>::store($convert, at) }
            unsafe fn lower(&self, flat: &mut [u64]) { let $value = self; <$other>::lower($convert, flat) }
        }
    )*};
}

lower_as! {
    [T: Lower + ?Sized] &T => T, |reference| *reference;
    [T: Lower] Vec<T> => [T], |list| list;
    [] str => [u8], |text| text.as_bytes();
    [] String => str, |text| text;
    [] Timestamp => i64, |time| &time.0;
    [] Duration => i64, |length| &i64::try_from(length.as_nanos()).unwrap_or(i64::MAX);
}

macro_rules! lift_as {
    ($($type:ty => $other:ty, $convert:expr;)*) => {$(
        impl Lift for $type {
            unsafe fn load(at: *const u8) -> Self { $convert(<$other>::load(at)) }
            unsafe fn lift(flat: &[u64]) -> Self { $convert(<$other>::lift(flat)) }
        }
    )*};
}

lift_as! {
    String => Vec<u8>, |bytes| String::from_utf8(bytes).expect("the host sends strings as UTF-8");
    Timestamp => i64, Timestamp;
    Duration => i64, |nanos: i64| Duration::from_nanos(nanos.max(0) as u64);
}

impl<T: Lower> Lower for [T] {
    const SIZE: usize = 8;
    const ALIGN: usize = 4;
    unsafe fn store(&self, at: *mut u8) {
        at.cast::<[u32; 2]>().write([T::store_all(self) as u32, self.len() as u32]);
    }
    unsafe fn lower(&self, flat: &mut [u64]) {
        flat[..2].copy_from_slice(&[T::store_all(self) as u64, self.len() as u64]);
    }
}

impl<T: Lift> Lift for Vec<T> {
    unsafe fn load(at: *const u8) -> Self {
        Self::lift(&at.cast::<[u32; 2]>().read().map(u64::from))
    }
    unsafe fn lift(flat: &[u64]) -> Self {
        T::load_all(flat[0] as *const u8, flat[1] as usize)
    }
}

impl Lower for () {
    const SIZE: usize = 0;
    const ALIGN: usize = 1;
    unsafe fn store(&self, _: *mut u8) {}
    unsafe fn lower(&self, _: &mut [u64]) {}
}

impl Lift for () {
    unsafe fn load(_: *const u8) {}
    unsafe fn lift(_: &[u64]) {}
}

const fn max(a: usize, b: usize) -> usize {
    [a, b][(a < b) as usize]
}

/// The size of a discriminant and the largest payload, which starts at the alignment.
const fn cases_size(payload: usize, align: usize) -> usize {
    (align + payload + align - 1) / align * align
}

macro_rules! cases {
    ([$($param:ident),*] $type:ty, $size:expr, $align:expr, $tag:ty; $($n:literal $case:ident $(($value:ident))?),*) => {
        impl<$($param: Lower),*> Lower for $type {
            const SIZE: usize = $size;
            const ALIGN: usize = $align;
            unsafe fn store(&self, at: *mut u8) {
                match self { $(Self::$case $(($value))? => { <$tag>::store(&$n, at); $($value.store(at.add(Self::ALIGN));)? })* }
            }
            unsafe fn lower(&self, flat: &mut [u64]) {
                match self { $(Self::$case $(($value))? => { flat[0] = $n; $($value.lower(&mut flat[1..]);)? })* }
            }
        }
        impl<$($param: Lift),*> Lift for $type {
            unsafe fn load(at: *const u8) -> Self {
                match <$tag>::load(at) {
                    $($n => { $(let $value = Lift::load(at.add(Self::ALIGN));)? Self::$case $(($value))? })*
                    _ => unreachable!(),
                }
            }
            unsafe fn lift(flat: &[u64]) -> Self {
                match flat[0] {
                    $($n => { $(let $value = Lift::lift(&flat[1..]);)? Self::$case $(($value))? })*
                    _ => unreachable!(),
                }
            }
        }
    };
}

cases!([T] Option<T>, cases_size(T::SIZE, T::ALIGN), T::ALIGN, u8; 0 None, 1 Some(value));
cases!([T, E] Result<T, E>, cases_size(max(T::SIZE, E::SIZE), Self::ALIGN), max(T::ALIGN, E::ALIGN), u8; 0 Ok(value), 1 Err(value));

macro_rules! variant {
    ($type:ty, size $size:literal, align $align:literal, tag $tag:ty; $($cases:tt)*) => {
        cases!([] $type, $size, $align, $tag; $($cases)*);
    };
}

/// Each field comes with its offset in memory and the index of its first core value.
macro_rules! record {
    ($type:ty, size $size:literal, align $align:literal; $($field:ident $offset:literal $slot:literal),*) => {
        impl Lower for $type {
            const SIZE: usize = $size;
            const ALIGN: usize = $align;
            unsafe fn store(&self, at: *mut u8) { $(self.$field.store(at.add($offset));)* }
            unsafe fn lower(&self, flat: &mut [u64]) { $(self.$field.lower(&mut flat[$slot..]);)* }
        }
        impl Lift for $type {
            unsafe fn load(at: *const u8) -> Self { Self { $($field: Lift::load(at.add($offset))),* } }
            unsafe fn lift(flat: &[u64]) -> Self { Self { $($field: Lift::lift(&flat[$slot..])),* } }
        }
    };
}

/// Declares a function of the host. A native build must not link names such as `write` to the C library's.
macro_rules! import {
    ($module:literal, $name:literal, fn $function:ident($($param:ident: $type:ty),*) $(-> $result:ty)?) => {
        #[cfg(target_arch = "wasm32")]
        #[link(wasm_import_module = $module)]
        extern "C" {
            #[link_name = $name]
            fn $function($($param: $type),*) $(-> $result)?;
        }
        #[cfg(not(target_arch = "wasm32"))]
        unsafe fn $function($(_: $type),*) $(-> $result)? {
            panic!("{} of {} works only in a plugin that Kiln runs", $name, $module)
        }
    };
}
