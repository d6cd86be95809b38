import CAvahi

/// Has the daemon announce one service. It is used only on its connection's thread.
///
/// It adds plain records where most programs add a service. That way they skip probing, have our
/// lifetimes and allow every service type, just as the built-in responder's do.
final class AvahiAnnouncer {
  private struct Placement: Equatable {
    let host: DNSName
    let interfaces: Set<UInt32>?
  }

  private let avahi: AvahiLibrary
  private let client: AvahiLibrary.Object
  /// One for each interface, as a group holds only 32 records.
  private var groups: [AvahiIfIndex: AvahiLibrary.Object] = [:]
  private var states: [AvahiLibrary.Object: AvahiEntryGroupState] = [:]
  private var current: (service: AnnouncedService, placement: Placement)?
  /// Replaces the service's own tag once another host has claimed that.
  private var newTag: String?

  init(_ avahi: AvahiLibrary, client: AvahiLibrary.Object) {
    self.avahi = avahi
    self.client = client
  }

  /// The service, once the daemon answers for it.
  var announced: AnnouncedService? {
    groups.values.allSatisfy { states[$0] == AVAHI_ENTRY_GROUP_ESTABLISHED } ? current?.service : nil
  }

  /// The questions for the addresses of the host on which the service is announced.
  var addressQuestions: [DNSQuestion] {
    guard let host = current?.placement.host else { return [] }
    return [DNSQuestion(name: host, type: .a), DNSQuestion(name: host, type: .aaaa)]
  }

  /// Makes the daemon's records match `service`, on `interfaces` or on all of them.
  func announce(_ service: AnnouncedService?, on interfaces: Set<UInt32>?) throws(NearbyError) {
    if states.values.contains(AVAHI_ENTRY_GROUP_FAILURE) { throw failure(avahi.clientErrno(client)) }
    if states.values.contains(AVAHI_ENTRY_GROUP_COLLISION) {
      // No tag is part of a foreign service's name, so it would only collide again.
      if case .foreign = service?.subject { throw failure(AVAHI_ERR_COLLISION) }
      withdraw()
      newTag = AnnouncedService.randomTag()
    }
    // In any other state the host's name, which the records hold, is about to change.
    guard let service, avahi.clientGetState(client) == AVAHI_CLIENT_S_RUNNING else { return withdraw() }
    let host = if let current { current.placement.host } else { try hostName() }
    let placement = Placement(host: host, interfaces: interfaces)
    if placement != current?.placement { withdraw() }
    guard service != current?.service else { return }

    var named = service
    named.tag = newTag ?? service.tag
    let records = named.records(host: placement.host)
    for interface in interfaces?.map(AvahiIfIndex.init) ?? [AvahiIfIndex(AVAHI_IF_UNSPEC)] {
      if let group = groups[interface] {
        try add(records.filter { $0.record.type == .txt }, to: group, on: interface, isUpdate: true)
      } else {
        let group = try makeGroup()
        groups[interface] = group
        try add(records, to: group, on: interface, isUpdate: false)
        try check(avahi.entryGroupCommit(group))
      }
    }
    current = (service, placement)
  }

  /// Frees the groups. One that was only reset would be held back for a second when next committed.
  func withdraw() {
    for group in groups.values { _ = avahi.entryGroupFree(group) }
    (groups, states, current) = ([:], [:], nil)
  }

  private func hostName() throws(NearbyError) -> DNSName {
    guard let name = avahi.clientGetHostNameFQDN(client) else { throw failure(avahi.clientErrno(client)) }
    guard let host = DNSName(avahiText: String(cString: name)) else {
      throw failure(AVAHI_ERR_INVALID_HOST_NAME)
    }
    return host
  }

  private func makeGroup() throws(NearbyError) -> AvahiLibrary.Object {
    let onChange: AvahiEntryGroupCallback = { group, state, context in
      guard let group, let context else { return }
      Unmanaged<AvahiAnnouncer>.fromOpaque(context).takeUnretainedValue().states[group] = state
    }
    guard let group = avahi.entryGroupNew(client, onChange, Unmanaged.passUnretained(self).toOpaque()) else {
      throw failure(avahi.clientErrno(client))
    }
    return group
  }

  private func add(
    _ answers: [DNSAnswer], to group: AvahiLibrary.Object, on interface: AvahiIfIndex, isUpdate: Bool
  ) throws(NearbyError) {
    for answer in answers {
      guard let name = answer.record.name.avahiText else { throw failure(AVAHI_ERR_INVALID_SERVICE_NAME) }
      let unique = answer.flushesCache ? AVAHI_PUBLISH_UNIQUE.rawValue | AVAHI_PUBLISH_NO_PROBE.rawValue : 0
      let flags = AvahiPublishFlags(unique | (isUpdate ? AVAHI_PUBLISH_UPDATE.rawValue : 0))
      let data = DNSEncoder.data(of: answer.record)
      try check(
        avahi.entryGroupAddRecord(
          group, interface, AvahiProtocol(AVAHI_PROTO_UNSPEC), flags, name, DNSMessage.internetClass,
          answer.record.type.rawValue, answer.ttl, data, data.count))
    }
  }

  private func check(_ code: Int32) throws(NearbyError) {
    if code < 0 { throw failure(code) }
  }

  private func failure(_ code: some BinaryInteger) -> NearbyError {
    avahi.failure(to: "announce through", code)
  }
}
