import NearbySystem

/// Standard input as something to send.
struct StandardInput: Sendable {
  let signals: SignalTrap

  /// Returns 0 at the end of input, but only at a true end.
  ///
  /// Control-C reaches a whole pipeline. The producer's death then looks like the end of input, and can get
  /// here before the cancellation does; a truncated stream would be published as whole.
  @Sendable func read(into buffer: UnsafeMutableRawBufferPointer) async throws -> Int {
    let count = try await Descriptor.standardInput.readWhenReady(into: buffer)
    if count == 0, signals.first != nil { try await Task.sleep(for: TimeSpan.forever) }
    return count
  }
}
