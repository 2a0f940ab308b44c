use std::any::Any;
use std::cell::OnceCell;

/// Where other crates keep what they have worked out about its owner: one value of each type.
#[derive(Default)]
pub struct Memo(OnceCell<Box<Entry<dyn Any + Send>>>);

struct Entry<T: ?Sized> {
    next: Memo,
    value: T,
}

impl Memo {
    pub fn get_or_init<T: Any + Send>(&self, make: impl FnOnce() -> T) -> &T {
        if let Some(value) = self.get() {
            return value;
        }
        // Made before the end is sought, since making it may add values of other types.
        let entry = Box::new(Entry { next: Self::default(), value: make() });
        let mut end = self;
        while let Some(entry) = end.0.get() {
            end = &entry.next;
        }
        end.0.get_or_init(|| entry).value.downcast_ref().expect("it was just stored")
    }

    fn get<T: Any>(&self) -> Option<&T> {
        let entry = self.0.get()?;
        entry.value.downcast_ref().or_else(|| entry.next.get())
    }
}
