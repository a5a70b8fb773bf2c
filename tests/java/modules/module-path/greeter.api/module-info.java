module greeter.api {
    exports greeter.api;
    exports greeter.internal to greeter.english;
}
