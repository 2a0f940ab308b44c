#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    toolvet_fuzz::fix("server.ts", text);
    toolvet_fuzz::fix("server.py", text);
});
