import Nearby
import NearbySystem
import NearbyTerminal
import NearbyTransfer
import NearbyWeb

/// What `--web` is for both commands: a port on the LAN, and telling the user how to get there.
struct WebPage: Sendable {
  private let server: WebServer
  private let address: SocketAddress
  private let output: CommandOutput

  /// Takes the port, so that a busy one fails the command before it has said anything.
  init(_ invocation: Invocation) throws {
    output = invocation.output
    address = try LANAddress.find(on: invocation.options.allTexts(.interface))
    server = try WebServer(at: address, port: invocation.options.text(.webPort).flatMap { UInt16($0) })
  }

  /// Serves `site` while `body` runs. `purpose` ends the sentence that invites the user to open it.
  func serve<Value>(
    _ site: some Site, to purpose: TerminalText, while body: () async throws -> Value
  ) async throws -> Value {
    try await server.serve(site) {
      announce(purpose)
      return try await body()
    }
  }

  private func announce(_ purpose: TerminalText) {
    if output.isChatty {
      do {
        output.console.log(bitmap: try QRCode(server.url).rows)
      } catch {
        output.notice("there is no QR code: \(error)")
      }
    }
    output.message("Scan the code, or open this address, to \(purpose):")
    output.result("\(server.url, .accent)")
    output.event("web") { $0.add("url", server.url) }
    output.notice("the page is plain HTTP: others on the network can read and alter what passes")
    guard address.isLoopback else { return }
    output.notice("only this machine can open it; for others, join a network or name one with --interface")
  }
}

extension Party {
  init(_ visitor: Visitor) {
    self.init(name: visitor.name, id: nil, protocolName: "web")
  }
}
