import Nearby
import NearbySystem

extension Sender {
  /// Turns a request into recipients. Only a group costs a search: one, by all protocols at once.
  ///
  /// - Throws: `peerNotFound` when all receivers are meant and there is none, or what the confirmation throws.
  package func recipients(for request: GroupRequest) async throws -> [Recipient] {
    guard request.mayBeGroup else { return request.texts.map { Recipient($0) } }
    try await context.refresh()
    let patterns = request.patterns(given: context.known)
    let members = request.takesAll || !patterns.isEmpty ? try await gather(request, patterns: patterns) : []
    let taken = members.filter(request.takes)
    if case let strangers = members.filter({ !request.takes($0) }), !strangers.isEmpty {
      let names = strangers.map(\.description).joined(separator: ", ")
      context.events.send(
        .notice("leaving out \(names): with nobody to confirm, only known devices are taken"))
    }
    let cause: FailureCause? = taken.count < members.count ? .onlyStrangers : nil
    guard !taken.isEmpty || !request.takesAll && (cause == nil || patterns.count < request.texts.count) else {
      throw NearbyError(
        .peerNotFound, "found no \(cause == nil ? "" : "known ")receiver",
        cause: cause
          ?? .nobodyFound(.receiver, wanted: "", by: directory.protocols.first ?? .nearby, nearby: []))
    }
    if case .confirming(let confirm) = request.consent, !taken.isEmpty { try await confirm(taken) }
    let absent = request.absent(
      from: taken, patterns: patterns, known: context.known, ownID: context.device.id)
    return request.recipients(among: taken, absent: absent, patterns: patterns)
  }

  /// Looks until the search time is over, or some have answered and no more do.
  private func gather(_ request: GroupRequest, patterns: [String]) async throws -> [RemoteDevice] {
    let members = Monitor<[RemoteDevice]>([])
    try await withTimeout(context.options.searchTime) {
      try await withThrowingTaskGroup(of: Void.self) { group in
        group.addTask {
          try await self.directory.watchNearby(by: self.directory.namingProtocols) { listed in
            members.update {
              $0 = request.members(among: listed, patterns: patterns, known: self.context.known)
            }
          }
        }
        if !request.looksThroughout { group.addTask { try await Self.waitUntilSteady(members) } }
        defer { group.cancelAll() }
        try await group.next()
      }
    }
    return members.read { $0 }.sorted { NaturalOrder($0.name.utf8) < NaturalOrder($1.name.utf8) }
  }

  private static func waitUntilSteady(_ members: Monitor<[RemoteDevice]>) async throws {
    try await members.waitUntil { !$0.isEmpty }
    while case let count = members.read(\.count),
      try await withTimeout(ServiceLimits.groupQuiet, { try await members.waitUntil { $0.count > count } })
        != nil
    {}
  }
}

extension Recipient {
  /// Text that names it alone in a later send: a device's name where that can mean nothing else, or else its ID.
  package func text(among others: [Recipient]) -> String {
    switch kind {
    case .named(let selector): return selector.wholeID?.description ?? selector.description
    case .malformed(let text), .unmatched(let text): return text
    case .picked(let device), .member(let device), .absent(let device):
      let name = device.name
      let isPlain =
        PeerSelector(name) == .label(name) && !DeviceName.isPattern(name)
        && !(name.count >= ServiceLimits.shortestIDPrefix && name.allSatisfy(\.isHexDigit))
      let isShared =
        device.rememberedNamesake != nil
        || others.contains {
          $0.device.id ?? device.id != device.id && DeviceName.matches($0.device.name, name)
        }
      return isPlain && !isShared
        ? name : device.id?.description ?? device.addresses.first?.description ?? name
    }
  }
}
