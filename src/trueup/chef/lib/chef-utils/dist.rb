module ChefUtils
  # The names that cookbooks use so as to work with both Chef and Cinc.
  module Dist
    module Infra
      CLIENT = 'chef-client'
      DIR_SUFFIX = EXEC = SHORT = 'chef'
      PRODUCT = 'Chef Infra Client'
      USER_CONF_DIR = '.chef'
    end
  end
end
