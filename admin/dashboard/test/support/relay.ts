/** A network between the browser and the server, which a scenario can break. */
import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

export class Relay {
  url = "";
  /** A request that matches is cut off at once. */
  refuses: RegExp | undefined;
  /** A request that matches waits for `release`. */
  holds: RegExp | undefined;
  /** The start of each connection's last request. */
  private readonly requests = new Map<Socket, string>();
  private readonly listener = createServer((client) => this.pass(client)).unref();

  private constructor(private readonly target: URL) {}

  static async to(server: string): Promise<Relay> {
    const relay = new Relay(new URL(server));
    await once(relay.listener.listen(0, "127.0.0.1"), "listening");
    relay.url = `http://127.0.0.1:${(relay.listener.address() as AddressInfo).port}`;
    return relay;
  }

  /** Cuts the connections whose request matches. */
  cut(pattern: RegExp): void {
    for (const [client, request] of this.requests) if (pattern.test(request)) client.destroy();
  }

  release(): void {
    this.holds = undefined;
    for (const client of this.requests.keys()) client.resume();
  }

  private pass(client: Socket): void {
    const server = connect(Number(this.target.port), this.target.hostname);
    for (const socket of [client, server]) socket.unref().on("error", () => undefined);
    client.on("close", () => {
      this.requests.delete(client);
      server.destroy();
    });
    server.pipe(client).on("unpipe", () => client.end());
    client.on("data", (data) => {
      const request = /^[A-Z]+ \/\S*/.exec(data.toString("latin1", 0, 1000))?.[0];
      if (request) this.requests.set(client, request);
      if (request && this.refuses?.test(request)) client.destroy();
      else if (request && this.holds?.test(request)) client.pause().unshift(data);
      else server.write(data);
    });
  }
}
