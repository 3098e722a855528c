openapi: 3.1.0
info: { title: Shop, version: '1' }
paths:
  /customers/{id}:
    parameters: [$ref: '#/components/parameters/Id']
    get:
      responses:
        '200':
          description: A customer
          content:
            application/json:
              schema:
                type: object
                required: [name]
                properties:
                  name: { type: string }
                  address:
                    { type: object, required: [city], properties: { city: { type: string } } }
        '404': { description: Not found }
  /customers/{id}/address:
    parameters: [$ref: '#/components/parameters/Id']
    put:
      responses:
        '204':
          description: Saved
        '422': { description: Not an address }
  /products/{id}:
    parameters: [$ref: '#/components/parameters/Id']
    get:
      responses:
        '200':
          description: A product
          content:
            application/json:
              schema:
                type: object
                required: [name, discount]
                properties:
                  name: { type: string }
                  discount:
                    type: [object, 'null']
                    required: [percent]
                    properties: { percent: { type: integer } }
  /orders:
    get:
      responses:
        '200':
          description: The orders, newest first
          content:
            application/json:
              schema:
                type: object
                required: [orders]
                properties:
                  orders:
                    type: array
                    items:
                      type: object
                      required: [id, total]
                      properties: { id: { type: string }, total: { type: integer } }
  /shipments/{id}:
    parameters: [$ref: '#/components/parameters/Id']
    get:
      responses:
        '200':
          description: A shipment
          content:
            application/json:
              schema:
                type: object
                required: [state]
                properties:
                  state: { enum: [packed, sent, returned] }
  /banner:
    get:
      responses:
        '200':
          description: The banner
          content:
            application/json:
              schema:
                type: object
                required: [text]
                properties:
                  text: { type: string }
  /invoices/{id}:
    parameters: [$ref: '#/components/parameters/Id']
    get:
      responses:
        '200':
          description: An invoice
          content:
            text/plain:
              schema: { type: string }
        '404': { description: Not found }
  /payments:
    post:
      responses:
        '201':
          description: Paid
          content:
            application/json:
              schema:
                type: object
                required: [id]
                properties:
                  id: { type: string }
        '402': { description: Declined }
  /search:
    get:
      parameters: [{ name: text, in: query, schema: { type: string } }]
      responses:
        '200':
          description: The names of the matching products
          content:
            application/json:
              schema: { type: array, items: { type: string } }
        '429': { description: Too many requests }
  /stock/{id}:
    parameters: [$ref: '#/components/parameters/Id']
    get:
      responses:
        '200':
          description: The stock of a product
          content:
            application/json:
              schema:
                type: object
                required: [count]
                properties:
                  count: { type: integer }
components:
  parameters:
    Id: { name: id, in: path, required: true, schema: { type: string } }
