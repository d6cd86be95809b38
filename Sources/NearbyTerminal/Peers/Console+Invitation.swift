public import Nearby

extension Console {
  /// Asks the user about an invitation, and accepts or declines it.
  ///
  /// The question shows who invites and the comparison code. It is withdrawn if the inviter stops waiting.
  /// With no terminal, or at the end of input, the invitation is declined.
  ///
  /// - Parameters:
  ///   - invitation: The invitation, not yet answered.
  ///   - session: The session that the inviter joins if the user says yes.
  ///   - details: More lines for the user to decide by, such as what the context says.
  /// - Returns: Whether the invitation was accepted.
  /// - Throws: `NearbyError` if accepting fails, or `CancellationError`.
  @discardableResult
  public func answer(_ invitation: Invitation, into session: Session, details: [TerminalText] = [])
    async throws -> Bool
  {
    try await invitation.answer(into: session, details: details, asking: ask)
  }
}

extension Invitation {
  func answer(
    into session: Session, details: [TerminalText],
    asking ask: @escaping @Sendable (Question) async throws -> Choice
  ) async throws -> Bool {
    let introduction: [TerminalText] = [
      "\(peer.name, .bold) \("(\(peer.id.short))", .dim) wants to connect",
      "  Code \(code, .accent) (the other side shows the same)",
    ]
    let question = Question("Accept?", details: introduction + details)
    let isWanted = await withTaskGroup(of: Bool.self) { group in
      group.addTask { (try? await ask(question)) == .yes }
      group.addTask {
        _ = await self.ended()
        return false
      }
      defer { group.cancelAll() }
      return await group.next() ?? false
    }
    guard isWanted else {
      decline()
      try Task.checkCancellation()
      return false
    }
    try await accept(into: session)
    return true
  }
}
