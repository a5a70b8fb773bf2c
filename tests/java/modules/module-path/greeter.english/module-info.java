module greeter.english {
    requires greeter.api;

    provides greeter.api.Greeter with greeter.english.English;
}
