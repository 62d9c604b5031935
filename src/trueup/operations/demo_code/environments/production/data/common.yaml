site::web::port: 8080
site::web::workers: 2
