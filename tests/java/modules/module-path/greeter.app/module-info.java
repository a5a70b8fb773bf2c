module greeter.app {
    requires greeter.api;

    uses greeter.api.Greeter;
}
