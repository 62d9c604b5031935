site::web::workers: 8
