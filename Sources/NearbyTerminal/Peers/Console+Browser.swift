public import Nearby

extension Console {
  /// Lets the user choose among the peers that a browser finds, as they come and go.
  ///
  /// The picker only chooses; invite the peers that it returns.
  ///
  /// - Parameters:
  ///   - picker: The title, and how many peers are wanted, not counting this one.
  ///   - browser: Where the peers come from.
  ///   - isListed: Whether to show a peer. It is asked again when the list changes.
  /// - Returns: The chosen peers, in the order shown.
  /// - Throws: ``ConsoleError`` or `CancellationError`.
  public func pick(
    _ picker: Picker, from browser: Browser,
    where isListed: @escaping @Sendable (DiscoveredPeer) -> Bool = { _ in true }
  ) async throws -> [DiscoveredPeer] {
    try await pick(
      picker, from: browser.events.map { _ in browser.peers.filter(isListed).map(PickerItem.init) })
  }
}

extension PickerItem where Value == DiscoveredPeer {
  /// A row with a peer's name, short ID and address.
  public init(_ found: DiscoveredPeer) {
    let peer = found.peer
    let details =
      [peer.id.short] + found.addresses.prefix(1).map { $0.socketAddress == nil ? $0.description : $0.host }
    self.init(
      found, id: "\(peer.id)/\(peer.instance)", title: TerminalText(peer.name),
      detail: TerminalText(details.joined(separator: "  ")))
  }
}
