import CAvahi

/// Has the daemon keep the answers to a set of questions current. It is used only on its connection's thread.
///
/// It browses for plain records, since Avahi's service resolver reports only one address of a host.
final class AvahiLookups {
  /// Avahi reports a record once for each interface and IP version on which it was heard.
  private struct Hearing: Hashable {
    let record: DNSRecord
    let interface: UInt32
    let ipVersion: AvahiProtocol
  }

  private struct Lookup {
    let question: DNSQuestion
    var hearings: Set<Hearing> = []
  }

  private let avahi: AvahiLibrary
  private let client: AvahiLibrary.Object
  private var browsers: [DNSQuestion: AvahiLibrary.Object] = [:]
  private var lookups: [AvahiLibrary.Object: Lookup] = [:]
  private var hasFailed: Bool = false

  init(_ avahi: AvahiLibrary, client: AvahiLibrary.Object) {
    self.avahi = avahi
    self.client = client
  }

  /// The answers, by interface index.
  var records: [UInt32: Set<DNSRecord>] {
    var records: [UInt32: Set<DNSRecord>] = [:]
    for hearing in lookups.values.flatMap(\.hearings) {
      records[hearing.interface, default: []].insert(hearing.record)
    }
    return records
  }

  func hasAnswer(to question: DNSQuestion) -> Bool {
    browsers[question].flatMap { lookups[$0] }?.hearings.isEmpty == false
  }

  /// Starts and stops browsers until there is one for each of `questions`.
  func ask(_ questions: Set<DNSQuestion>) throws(NearbyError) {
    guard !hasFailed else { throw failure }
    for (question, browser) in browsers where !questions.contains(question) {
      _ = avahi.recordBrowserFree(browser)
      (browsers[question], lookups[browser]) = (nil, nil)
    }
    for question in questions where browsers[question] == nil {
      guard let name = question.name.avahiText else { continue }
      let browser = avahi.recordBrowserNew(
        client, AvahiIfIndex(AVAHI_IF_UNSPEC), AvahiProtocol(AVAHI_PROTO_UNSPEC), name,
        DNSMessage.internetClass, question.type.rawValue, AVAHI_LOOKUP_USE_MULTICAST, Self.onEvent,
        Unmanaged.passUnretained(self).toOpaque())
      guard let browser else { throw failure }
      (browsers[question], lookups[browser]) = (browser, Lookup(question: question))
    }
  }

  private var failure: NearbyError { avahi.failure(to: "browse through", avahi.clientErrno(client)) }

  private static let onEvent: AvahiRecordBrowserCallback = {
    browser, interface, ipVersion, event, _, _, _, data, size, _, context in
    guard let browser, let context else { return }
    Unmanaged<AvahiLookups>.fromOpaque(context).takeUnretainedValue()
      .note(event, of: browser, UnsafeRawBufferPointer(start: data, count: size), interface, ipVersion)
  }

  private func note(
    _ event: AvahiBrowserEvent, of browser: AvahiLibrary.Object, _ data: UnsafeRawBufferPointer,
    _ interface: AvahiIfIndex, _ ipVersion: AvahiProtocol
  ) {
    if event == AVAHI_BROWSER_FAILURE { hasFailed = true }
    var decoder = DNSDecoder(data)
    guard let question = lookups[browser]?.question, let index = UInt32(exactly: interface),
      let content = try? decoder.content(of: question.type)
    else { return }
    let record = DNSRecord(name: question.name, content: content)
    let hearing = Hearing(record: record, interface: index, ipVersion: ipVersion)
    if event == AVAHI_BROWSER_NEW { lookups[browser]?.hearings.insert(hearing) }
    if event == AVAHI_BROWSER_REMOVE { lookups[browser]?.hearings.remove(hearing) }
  }
}
