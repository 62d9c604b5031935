class Chef
  class DataBag
    def self.list = Sources.bags.to_h { |name| [name, name] }
    def self.load(name) = Sources.ids(name).to_h { |id| [id, id] }
  end

  # It answers a hash's methods too.
  class DataBagItem
    attr_reader :raw_data

    def self.load(bag, id) = from_hash(Sources.item(bag, id)).tap { |item| item.data_bag(bag.to_s) }

    def self.from_hash(data)
      new.tap do |item|
        item.data_bag(data['data_bag'])
        item.raw_data = data['raw_data'] || data.except('data_bag', 'chef_type', 'json_class')
      end
    end

    def initialize = @raw_data = Mash.new
    def data_bag(name = nil) = name ? @data_bag = name : @data_bag
    def id = raw_data['id']
    def name = "data_bag_item_#{data_bag}_#{id}"
    def to_h = raw_data.merge('chef_type' => 'data_bag_item', 'data_bag' => data_bag.to_s)
    def to_s = "data_bag_item[#{id}]"
    def ==(other) = other.is_a?(DataBagItem) && to_h == other.to_h
    def encrypted? = raw_data.any? { |_, value| value.is_a?(Hash) && value.key?('encrypted_data') && value.key?('iv') }
    def respond_to_missing?(name, *) = raw_data.respond_to?(name)
    def method_missing(name, *args, &block) = raw_data.respond_to?(name) ? raw_data.public_send(name, *args, &block) : super
    def save = raise(NotImplementedError, 'saving a data bag item is not supported: data bags are files of the code')
    alias object_name name
    alias to_hash to_h
    alias inspect to_s

    def raw_data=(data)
      @raw_data = Mash.new(data)
    end

    def to_json(*options)
      { name: name, json_class: self.class.name, chef_type: 'data_bag_item', data_bag: data_bag, raw_data: raw_data }
        .to_json(*options)
    end
  end

  # Each value is decrypted when it is read, and is a secret from then on.
  class EncryptedDataBagItem
    class DecryptionFailure < StandardError; end

    def self.load(bag, id, secret = nil) = new(DataBagItem.load(bag, id), secret || load_secret)

    def self.load_secret(path = nil)
      path ||= Config[:encrypted_data_bag_secret]
      raise ArgumentError, 'an encrypted data bag needs --secret-file, or /etc/chef/encrypted_data_bag_secret' unless path

      File.read(path).strip.tap { |secret| raise ArgumentError, "the secret file #{path} is empty" if secret.empty? }
    end

    def initialize(item, secret)
      @item = item
      @secret = secret
    end

    def [](key)
      value = @item[key]
      key.to_s == 'id' || value.nil? ? value : Sources.decrypt(value, @secret, "'#{key}' of the item '#{@item['id']}'")
    end

    def to_h = @item.keys.to_h { |key| [key, self[key]] }
    def inspect = "encrypted_data_bag_item[#{@item['id']}]"
    alias to_hash to_h
  end
end
