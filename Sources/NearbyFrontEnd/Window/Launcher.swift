package import NearbySystem

/// Opens what has arrived by the rules of a notification's buttons: a program is only ever shown in its folder.
package struct Launcher: Sendable {
  private let opener: Opener = Opener(session: DesktopSession())

  package init() {}

  /// The web address to which a message's Open leads, if it has one, and as much of it as is shown.
  package static func preview(of message: String) -> (excerpt: String, address: String?) {
    let message = ReceivedMessage(message)
    return (message.excerpt, message.address)
  }

  package func open(_ path: BytePath) async throws { try await opener.open(path) }
  package func open(address: String) async throws { try await opener.open(address: address) }
  package func showInFolder(_ paths: [BytePath]) async throws { try await opener.showInFolder(paths) }
}
